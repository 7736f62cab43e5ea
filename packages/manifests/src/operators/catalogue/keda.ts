import type { OperatorDescription, OperatorTest } from "@rolegraph/rbac";

const WATCHED: OperatorTest = { watchedBy: "WATCH_NAMESPACE" };
const SCALERS = ["scaledobjects.keda.sh", "scaledjobs.keda.sh"];

export const keda: OperatorDescription = {
  name: "keda",
  title: "KEDA",
  containers: [{ image: "*keda" }, { image: "*keda-fips" }, { image: "*keda-operator*" }],
  flags: { WATCH_NAMESPACE: {}, KEDA_RESTRICT_SECRET_ACCESS: {} },
  harmless: ["*.keda.sh"],
  steps: [
    { write: ["scaledjobs.keda.sh"], gives: "pods", when: [WATCHED], closedBy: "Set WATCH_NAMESPACE." },
    {
      write: ["triggerauthentications.keda.sh"],
      alsoWrite: SCALERS,
      gives: "secrets",
      when: [WATCHED, { not: { flag: "KEDA_RESTRICT_SECRET_ACCESS", is: "true" } }],
      closedBy: "Set KEDA_RESTRICT_SECRET_ACCESS=true.",
      closingFlag: {
        flag: "KEDA_RESTRICT_SECRET_ACCESS",
        value: "true",
        stops: "Scalers can then use only the Secrets of KEDA's own namespace.",
      },
    },
    {
      write: ["triggerauthentications.keda.sh"],
      alsoWrite: SCALERS,
      gives: "accounts",
      when: [WATCHED],
      operatorCreates: "serviceaccounts/token",
    },
  ],
};
