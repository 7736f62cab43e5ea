import { testRule } from "../../testing/lint.ts";
import { feeder, manifest } from "../examples.ts";
import { aggregationLabelUnused } from "./aggregation-label-unused.ts";

testRule(aggregationLabelUnused, { finds: "warning on reads", fixes: true }, [
  [
    "on a Role it does nothing",
    manifest("Role", 'name: r, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}'),
    ["warning"],
  ],
  ["the aggregate may be elsewhere", feeder("r", 'x.test/aggregate-to-a: "true"'), ["note"]],
  ["false switches it off", feeder("r", 'rbac.authorization.k8s.io/aggregate-to-view: "false"'), []],
]);
