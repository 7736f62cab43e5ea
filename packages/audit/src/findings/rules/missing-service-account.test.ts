import { testRule } from "../../testing/lint.ts";
import { bindingOf, documents, manifest } from "../examples.ts";
import { missingServiceAccount } from "./missing-service-account.ts";

testRule(missingServiceAccount, { finds: "warning on readers", fixes: true }, [
  [
    "it may be defined elsewhere",
    bindingOf("kind: ClusterRole, name: view", "kind: ServiceAccount, name: a", "shop"),
    ["note"],
  ],
  [
    "a namesake without a namespace may be installed there",
    documents(
      manifest("ServiceAccount", "name: a"),
      bindingOf("kind: ClusterRole, name: view", "kind: ServiceAccount, name: a", "shop"),
    ),
    ["note"],
  ],
  [
    "Kubernetes makes its controllers' accounts",
    bindingOf(
      "kind: ClusterRole, name: view",
      "kind: ServiceAccount, name: horizontal-pod-autoscaler, namespace: kube-system",
    ),
    [],
  ],
  [
    "default always exists",
    bindingOf("kind: ClusterRole, name: view", "kind: ServiceAccount, name: default", "shop"),
    [],
  ],
]);
