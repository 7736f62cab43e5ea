import { testRule } from "../../testing/lint.ts";
import { invalidObject } from "./invalid-object.ts";

testRule(invalidObject, { finds: "error on reads", fixes: true }, [
  ["text that cannot be read is found", "kind: Role\nrules: [\n}", ["error"]],
]);
