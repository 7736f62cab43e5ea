import { testRule } from "../../testing/lint.ts";
import { aggregate, documents, feeder, READ_PODS, rules } from "../examples.ts";
import { aggregatedRulesOverwritten } from "./aggregated-rules-overwritten.ts";

testRule(aggregatedRulesOverwritten, { finds: "error on support", fixes: true }, [
  ["without a feeder they are about to be lost", aggregate("name: a", ["x: p"], rules(READ_PODS)), ["warning"]],
  ["an export's rules are the controller's", aggregate("name: a, uid: u", ["x: p"], rules(READ_PODS)), []],
  [
    "rules that a feeder gives too are not lost",
    documents(aggregate("name: a", ["x: p"], rules(READ_PODS)), feeder("f", "x: p")),
    [],
  ],
]);
