import { testRule } from "../../testing/lint.ts";
import { removedApiVersion } from "./removed-api-version.ts";

testRule(removedApiVersion, { finds: "error on reader", fixes: true });
