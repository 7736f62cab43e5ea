import { testRule } from "../../testing/lint.ts";
import { roleWith } from "../examples.ts";
import { wrongApiGroup } from "./wrong-api-group.ts";

testRule(wrongApiGroup, { finds: "warning on reader", fixes: true }, [
  [
    "a version is no part of a group",
    roleWith("apiGroups: [apps/v1], resources: [deployments], verbs: [get]"),
    ["warning"],
  ],
  ["core is not called core", roleWith('apiGroups: [core], resources: ["*"], verbs: [get]'), ["warning"]],
  ["spare pairs are a note", roleWith('apiGroups: ["", apps], resources: [pods, deployments], verbs: [get]'), ["note"]],
  [
    "a foreign group is unknown, not wrong",
    roleWith("apiGroups: [serving.example.test], resources: [services], verbs: [get]"),
    [],
  ],
  [
    "extensions beside the new group is no mistake",
    roleWith("apiGroups: [extensions, apps], resources: [deployments], verbs: [get]"),
    [],
  ],
]);
