import { testRule } from "../../testing/lint.ts";
import { documents, roleWith } from "../examples.ts";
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
    "another signer checks signers under its own group",
    documents(
      "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}, spec: {group: ca.example.test, names: {plural: issuers}}}\n",
      roleWith("apiGroups: [ca.example.test], resources: [signers], verbs: [approve]"),
    ),
    [],
  ],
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
