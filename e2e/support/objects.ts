import { manifestOf } from "@rolegraph/manifests";
import { scratchFile } from "./command.ts";

export const manifestsOf = (objects) => JSON.parse(JSON.stringify(objects.map(manifestOf)));

export const fileOf = (name, objects) =>
  scratchFile(name, { apiVersion: "v1", kind: "List", items: manifestsOf(objects) });

export const reviewOf = (identity, request) => ({
  ...identity,
  [request.path ? "nonResourceAttributes" : "resourceAttributes"]: request,
});

/** Members of a cycle reorder their rules for ever, so rules are compared as sets. */
export function ruleSet(rules) {
  const fields = ["verbs", "apiGroups", "resources", "resourceNames", "nonResourceURLs"];
  return (rules ?? []).map((rule) => JSON.stringify(fields.map((field) => rule[field] ?? []))).sort();
}
