import { testRule } from "../../testing/lint.ts";
import { aggregate, documents, feeder } from "../examples.ts";
import { selectorMatchesNothing } from "./selector-matches-nothing.ts";

testRule(selectorMatchesNothing, { finds: "warning on support", fixes: false }, [
  ["a spare selector is a note", documents(aggregate("name: a", ["x: p", "z: q"]), feeder("f", "x: p")), ["note"]],
]);
