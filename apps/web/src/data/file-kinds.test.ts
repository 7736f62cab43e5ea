import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { kindOfFile } from "./file-kinds.ts";

test.each([
  ["e2e/inputs/audit/raw.log", "audit-log"],
  ["e2e/inputs/audit/gke.json", "audit-log"],
  ["e2e/inputs/audit/aks-table.json", "audit-log"],
  ["e2e/inputs/audit/eks-filter-log-events.json", "audit-log"],
  ["e2e/inputs/members/people.csv", "members"],
  ["e2e/inputs/members/access-entries.json", "members"],
  ["e2e/inputs/members/rbac.yaml", "manifests"],
  ["e2e/inputs/denials/kubectl.txt", "denials"],
  ["e2e/frozen/0.1.0/baseline.json", "baseline"],
  ["e2e/frozen/0.1.0/snapshot.json", "manifests"],
])("%s is taken as %s on any screen", (name, kind) => {
  for (const usual of ["manifests", "members", "policy"])
    expect(kindOfFile(name, readFileSync(name, "utf8"), usual)).toBe(kind);
});

test("aws-auth is a manifest in the editor, and a member list elsewhere", () => {
  const text = readFileSync("e2e/inputs/members/aws-auth.yaml", "utf8");
  expect(["manifests", "members"].map((usual) => kindOfFile("a.yaml", text, usual))).toEqual(["manifests", "members"]);
});
