import { testRule } from "../../testing/lint.ts";
import { aggregatedRulesEmptyList } from "./aggregated-rules-empty-list.ts";

testRule(aggregatedRulesEmptyList, { finds: "note on support", fixes: true });
