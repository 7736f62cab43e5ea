import { testRule } from "../../testing/lint.ts";
import { roleWith } from "../examples.ts";
import { unknownResource } from "./unknown-resource.ts";

testRule(unknownResource, { finds: "warning on reader", fixes: true }, [
  [
    "kinds, short names, typos and false subresources are found",
    roleWith("apiGroups: [apps], resources: [Deployment, sts, daemonsests, deployments/extensions], verbs: [get]"),
    ["warning", "warning", "warning", "warning"],
  ],
  [
    "what discovery does not list is right",
    roleWith('apiGroups: [""], resources: [nodes/metrics, pods/finalizers, users, endpoints/restricted], verbs: [get]'),
    [],
  ],
  ["OpenShift's old names are a note", roleWith('apiGroups: [""], resources: [routes], verbs: [get]'), ["note"]],
  ["a foreign group is unknown, not wrong", roleWith("apiGroups: [example.test], resources: [pod], verbs: [get]"), []],
]);
