import type { OperatorDescription } from "@rolegraph/rbac";

const KINDS = ["notebooks", "pytorchjobs", "tfjobs", "xgboostjobs", "paddlejobs", "jaxjobs", "mpijobs", "trainjobs"];

/** Each kind has a controller of its own, and none has a flag that narrows it. */
export const kubeflow: OperatorDescription = {
  name: "kubeflow",
  title: "Kubeflow",
  containers: [
    { image: "*notebook-controller*" },
    { image: "*training-operator*" },
    { image: "*trainer-controller-manager*" },
  ],
  steps: [{ write: [...KINDS.map((each) => `${each}.kubeflow.org`), "trainjobs.trainer.kubeflow.org"], gives: "pods" }],
};
