import type { OperatorDescription } from "@rolegraph/rbac";

export const tekton: OperatorDescription = {
  name: "tekton",
  title: "Tekton",
  containers: [
    { image: "*tektoncd*pipeline*controller*" },
    { image: "*pipelines-controller*" },
    { image: "*controller*", argument: "-entrypoint-image*" },
  ],
  flags: { "--namespace": {} },
  harmless: ["*.tekton.dev"],
  steps: [
    {
      write: ["taskruns.tekton.dev", "pipelineruns.tekton.dev"],
      gives: "pods",
      when: [{ watchedBy: "--namespace" }],
      closedBy: "Start the controller with -namespace.",
    },
    {
      write: ["tasks.tekton.dev", "pipelines.tekton.dev", "stepactions.tekton.dev"],
      gives: "pods",
      when: [{ watchedBy: "--namespace" }],
      condition: "Something runs it as that account.",
    },
  ],
};
