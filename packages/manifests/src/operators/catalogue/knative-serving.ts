import type { OperatorDescription } from "@rolegraph/rbac";

/** Host paths and host namespaces are switched off in its config-features. */
export const knativeServing: OperatorDescription = {
  name: "knative-serving",
  title: "Knative Serving",
  containers: [{ image: "*knative*serving*controller*" }, { image: "*serving-controller*" }],
  harmless: ["*.knative.dev"],
  steps: [
    {
      write: ["services.serving.knative.dev", "configurations.serving.knative.dev", "revisions.serving.knative.dev"],
      gives: "confined-pods",
    },
  ],
};
