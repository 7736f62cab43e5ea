import schema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json";
import Ajv from "ajv";

const validate = new Ajv({ schemaId: "auto", validateSchema: false, meta: false, format: "full" }).compile({
  ...schema,
  $schema: undefined,
});

export const sarifErrors = (sarif) => (validate(sarif) ? [] : validate.errors);
