import { testRule } from "../../testing/lint.ts";
import { aggregate, documents, feeder } from "../examples.ts";
import { selectorNearMiss } from "./selector-near-miss.ts";

testRule(selectorNearMiss, { finds: "warning on janitor", fixes: true }, [
  [
    "a typo in a label for view is found",
    feeder("r", 'rbac.authorization.k8s.io/agregate-to-view: "true"'),
    ["warning"],
  ],
  [
    "a selector that takes roles narrows on purpose",
    documents(aggregate("name: a", ["x: p, z: q"]), feeder("both", "x: p, z: q"), feeder("one", "x: p")),
    [],
  ],
]);
