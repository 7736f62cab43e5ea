import { testRule } from "../../testing/lint.ts";
import { aggregationStale } from "./aggregation-stale.ts";

testRule(aggregationStale, { finds: "note on support", fixes: false }, [
  ["in an export it is a note", aggregationStale.bad, ["note"]],
]);
