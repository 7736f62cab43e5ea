import { testRule } from "../../testing/lint.ts";
import { unknownField } from "./unknown-field.ts";

testRule(unknownField, { finds: "error on reader", fixes: true });
