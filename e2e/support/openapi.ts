import Ajv from "ajv";

/** The document lets later releases add fields. A test must not, or a field that it fails to describe would pass. */
function closed(schema) {
  if (typeof schema !== "object" || schema === null) return schema;
  if (Array.isArray(schema)) return schema.map(closed);
  const copy = Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, closed(value)]));
  return copy.type === "object" && copy.properties ? { additionalProperties: false, ...copy } : copy;
}

/** Gives a function that lists where a body differs from what the document says of a route's answer or request. */
export function validatorOf(document) {
  const [ajv, compiled] = [new Ajv(), new Map()];
  return (route, method, part, body) => {
    const { responses, requestBody } = document.paths[route][method];
    const { schema } = Object.values(
      (part === "request" ? requestBody : (responses[part] ?? responses.default)).content,
    )[0];
    const target = schema.$ref ? document.components.schemas[schema.$ref.split("/").at(-1)] : schema;
    if (!compiled.has(target)) compiled.set(target, ajv.compile(closed(target)));
    const validate = compiled.get(target);
    return validate(body)
      ? []
      : validate.errors.map(
          ({ dataPath, message, params }) => `${route} ${dataPath} ${message} ${JSON.stringify(params)}`,
        );
  };
}
