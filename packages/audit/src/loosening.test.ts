import { expect, test } from "vitest";
import { loosenedChecks } from "./loosening.ts";

const filesOf = (...checks) => [
  { name: "p.yaml", text: JSON.stringify({ format: "rolegraph-policy", version: 1, checks }) },
];
const can = { verbs: ["get", "list"], resources: ["secrets", "/metrics"], namespaces: ["prod-*"] };
const ONLY = { name: "c", can, only: ["Group/sre-*", "User/ann"], indirect: true };
const NEVER = { name: "c", can, never: ["Group/devs-*"] };

test.each([
  ["another holder", ONLY, { only: [...ONLY.only, "User/bob"] }, true],
  ["a wider pattern of holders", ONLY, { only: ["Group/*"] }, true],
  ["a verb less", ONLY, { can: { ...can, verbs: ["get"] } }, true],
  ["a wildcard that drops a URL", ONLY, { can: { ...can, resources: ["*"] } }, true],
  ["an exception", ONLY, { can: { ...can, exceptResources: ["secrets"] } }, true],
  ["fewer namespaces", ONLY, { can: { ...can, namespaces: ["prod-?"] } }, true],
  ["only some names", ONLY, { can: { ...can, resourceNames: ["a"] } }, true],
  ["no indirect ways", ONLY, { indirect: false }, true],
  ["another kind of check", ONLY, { only: undefined, never: ["User/x"] }, true],
  ["an error", ONLY, { can: {} }, true],
  ["fewer who may never", NEVER, { never: ["Group/devs-a"] }, true],
  ["another name and a description", ONLY, { name: "d", description: "Why" }, false],
  ["fewer holders", ONLY, { only: "Group/sre-eu" }, false],
  ["every verb everywhere", ONLY, { can: { verbs: "*", resources: can.resources } }, false],
  ["more who may never", NEVER, { never: ["Group/*"] }, false],
])("a check with %s is less strict: %#", (_, check, edit, isLoosened) => {
  expect(loosenedChecks(filesOf(check), filesOf({ ...check, ...edit }))).toHaveLength(Number(isLoosened));
});
