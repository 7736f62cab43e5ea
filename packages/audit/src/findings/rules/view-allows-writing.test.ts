import { testRule } from "../../testing/lint.ts";
import { aggregate, documents, feeder } from "../examples.ts";
import { viewAllowsWriting } from "./view-allows-writing.ts";

const label = (aggregate) => `rbac.authorization.k8s.io/aggregate-to-${aggregate}: "true"`;
const DELETE = 'apiGroups: [""], resources: [pods], verbs: [delete]';

testRule(viewAllowsWriting, { finds: "warning on widgets", fixes: false }, [
  ["a wildcard writes", feeder("r", label("view"), DELETE.replace("delete", '"*"')), ["warning"]],
  [
    "so does a feeder's feeder",
    documents(aggregate(`name: middle, labels: {${label("view")}}`, ["to: middle"]), feeder("r", "to: middle", DELETE)),
    ["warning"],
  ],
  ["edit may write", feeder("r", label("edit"), DELETE), []],
  [
    "a review changes nothing",
    feeder(
      "r",
      label("view"),
      "apiGroups: [authorization.k8s.io], resources: [localsubjectaccessreviews], verbs: [create]",
    ),
    [],
  ],
]);
