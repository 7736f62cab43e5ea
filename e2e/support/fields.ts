/** Every leaf of a JSON value as `path:type`, such as `items[].subject.name:string`. Label keys are data, not fields. */
export function fieldsOf(value, path = "", found = new Set()) {
  if (Array.isArray(value)) for (const item of value) fieldsOf(item, `${path}[]`, found);
  else if (typeof value !== "object" || value === null || /abels$/.test(path)) found.add(`${path}:${typeof value}`);
  else for (const [key, each] of Object.entries(value)) fieldsOf(each, path ? `${path}.${key}` : key, found);
  return [...found].sort();
}

/** The same for a JSON Schema, whose references are to `document`. */
export function fieldsOfSchema(schema, document, path = "") {
  if (schema.$ref)
    return fieldsOfSchema(
      schema.$ref
        .split("/")
        .slice(1)
        .reduce((part, key) => part[key], document),
      document,
      path,
    );
  const parts = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (parts) return [...new Set(parts.flatMap((each) => fieldsOfSchema(each, document, path)))];
  if (schema.items) return fieldsOfSchema(schema.items, document, `${path}[]`);
  if (!schema.properties) return [`${path}:${schema.type}`];
  return Object.entries(schema.properties).flatMap(([key, each]) =>
    fieldsOfSchema(each, document, path ? `${path}.${key}` : key),
  );
}

/** The fields of a question's answer in an OpenAPI document. */
export const answerFields = (document, name) =>
  fieldsOfSchema(
    document.paths[`/api/v1/contexts/{context}/${name}`].get.responses[200].content["application/json"].schema,
    document,
  );
