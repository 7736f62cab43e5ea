import { testRule } from "../../testing/lint.ts";
import { documents, READ_PODS, roleWith } from "../examples.ts";
import { duplicateObject } from "./duplicate-object.ts";

testRule(duplicateObject, { finds: "warning on reader", fixes: false }, [
  ["the same content twice is harmless", documents(roleWith(READ_PODS), roleWith(READ_PODS)), []],
]);
