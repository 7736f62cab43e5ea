import type { OperatorDescription } from "@rolegraph/rbac";

const WRITE = ["clusters.postgresql.cnpg.io", "poolers.postgresql.cnpg.io"];

export const cloudNativePg: OperatorDescription = {
  name: "cloudnative-pg",
  title: "CloudNativePG",
  containers: [
    { image: "*cloudnative-pg", argument: "controller" },
    { image: "*cloudnative-pg-fips", argument: "controller" },
  ],
  flags: { WATCH_NAMESPACE: {} },
  harmless: ["*.postgresql.cnpg.io"],
  steps: [
    { write: WRITE, gives: "secrets", when: [{ watchedBy: "WATCH_NAMESPACE" }], closedBy: "Set WATCH_NAMESPACE." },
    {
      write: WRITE,
      gives: "confined-pods",
      when: [{ watchedBy: "WATCH_NAMESPACE" }],
      condition: "The operator is version 1.29 or later.",
      closedBy: "Set WATCH_NAMESPACE.",
    },
  ],
};
