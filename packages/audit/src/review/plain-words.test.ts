import { RBAC_GROUP } from "@rolegraph/rbac";
import { expect, test } from "vitest";
import { overDefaults, role, rule } from "../testing/audit.ts";
import { roleInWords } from "./plain-words.ts";

test.each([
  [[rule("*", "*", "*")], "administer", "Reads and changes everything."],
  [[rule("get list", "*", "*")], "change", "Reads everything. Runs commands in pods."],
  [
    [rule("get", "core", "secrets", "db"), rule("list", "core", "pods pods/log")],
    "read",
    "Reads certain Secrets, workloads and logs.",
  ],
  [
    [rule("get patch", "apps", "deployments"), rule("create", "core", "pods/exec")],
    "change",
    "Reads and changes workloads. Runs commands in pods.",
  ],
  [[rule("create", RBAC_GROUP, "rolebindings")], "administer", "Changes roles and bindings."],
  [[rule("get", "example.test", "secrets")], "read", "Reads secrets.example.test."],
  [[rule("list", "core", "nodes")], undefined, "Nothing."],
])("in a namespace, %j is %s: %s", (rules, level, allows) => {
  const given = role("given", rules);
  expect(roleInWords(overDefaults([given]), given, true)).toEqual({ level, allows });
});
