import { testRule } from "../../testing/lint.ts";
import { aggregate } from "../examples.ts";
import { aggregationCycle } from "./aggregation-cycle.ts";

testRule(aggregationCycle, { finds: "warning on first, warning on second", fixes: false }, [
  ["each member is reported", aggregationCycle.bad, ["warning", "warning"]],
  ["a role that selects itself is no cycle", aggregate("name: a, labels: {x: p}", ["x: p"]), []],
]);
