import { applyFix } from "@rolegraph/manifests";
import { expect, test } from "vitest";
import { findingsIn } from "../testing/lint.ts";
import { manifest, rules } from "./examples.ts";

test("the default roles give no finding", () => expect(findingsIn("")).toEqual([]));

test("an annotation silences the rules that it names, on that object", () => {
  const role = (ignore) =>
    manifest(
      "ClusterRole",
      `name: r, annotations: {rolegraph/ignore: "${ignore}"}`,
      rules('apiGroups: [""], resources: [pod], verbs: [get]'),
    );
  expect(findingsIn(role("unused-role")).map(({ rule }) => rule)).toEqual(["unknown-resource"]);
  expect(findingsIn(role("all"))).toEqual([]);
});

test("a label level with matchLabels is indented under it", () => {
  const text = (indent) =>
    manifest(
      "ClusterRole",
      "name: r",
      `aggregationRule:\n  clusterRoleSelectors:\n  - matchLabels:\n${indent}to: r # why\n`,
    );
  const { fix } = findingsIn(text("    ")).find(({ rule }) => rule === "unknown-field");
  expect(applyFix(text("    "), fix)).toBe(text("      "));
});

test("a copy of a default role is checked, though it has Kubernetes' label", () => {
  const rulesFound = (name) =>
    findingsIn(
      `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "${name}", labels: {kubernetes.io/bootstrapping: rbac-defaults}}, rules: [{apiGroups: [""], resources: [pod], verbs: [get]}]}`,
    ).map(({ rule }) => rule);
  for (const name of ["my-view", "system:my-view"]) expect(rulesFound(name)).toContain("unknown-resource");
  expect(rulesFound("system:heapster")).toEqual([]);
});
