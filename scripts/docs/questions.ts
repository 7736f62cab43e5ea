/** The reference of the questions: each parameter and field, with its type and meaning. */
import { answerSchemaOf, paramsJsonSchemaOf, QUESTION_ENTRIES } from "@rolegraph/questions";
import * as z from "zod/mini";
import { FIELDS, TYPES } from "./field-meanings.ts";
import { code, table } from "./markdown.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const IN_EVERY_ANSWER = ["partial", "unread", "closedGaps", "unchangedGaps"];

const propertiesOf = (schema: Schema): [string, Schema][] =>
  Object.entries(schema.properties ?? {}) as [string, Schema][];
const typesByFields = new Map(
  Object.entries(TYPES).flatMap(([name, shapes]) => shapes.map((fields) => [fields, name] as const)),
);
const sharedTypes = new Map<string, Schema>();

/** An object of no shared type is added to `nested`, whose fields then follow under its path. */
function typeOf(schema: Schema, path: string, nested: [string, Schema][]): string {
  if (schema.anyOf) return [...new Set(schema.anyOf.map((each) => typeOf(each, path, nested)))].join(" or ");
  if (schema.enum) return schema.enum.map((each) => code(String(each))).join(", ");
  if (schema.type === "array") return `list of ${typeOf(schema.items as Schema, `${path}[]`, nested)}`;
  if (!schema.properties) return schema.type === "object" ? "map" : [schema.type ?? "any"].flat().join(" or ");
  const name = typesByFields.get(Object.keys(schema.properties).join(" "));
  if (name === undefined) nested.push([path, schema]);
  else if (propertiesOf(sharedTypes.get(name) ?? {}).length < propertiesOf(schema).length)
    sharedTypes.set(name, schema);
  return name === undefined ? "object" : `[${name}](#${name.toLowerCase()})`;
}

/** The most particular entry counts: `who-can items.through`, then `who-can through`, `items.through` and `through`. */
function meaningOf(owner: string, path: string): string {
  const parts = path.replaceAll("[]", "").split(".");
  const ends = parts.map((_, at) => parts.slice(at).join("."));
  const key = [...ends.map((end) => `${owner} ${end}`), ...ends].find((each) => FIELDS.has(each));
  if (key === undefined) missing.add(`${owner} ${ends[0] ?? ""}`);
  return FIELDS.get(key ?? "") ?? "";
}

const missing = new Set<string>();

function rowsOf(owner: string, schema: Schema, prefix = ""): string[][] {
  return propertiesOf(schema).flatMap(([name, field]) => {
    const nested: [string, Schema][] = [];
    const row = [
      code(prefix + name + (schema.required?.includes(name) ? "" : "?")),
      typeOf(field, prefix + name, nested),
      field.description ?? meaningOf(owner, prefix + name),
    ];
    return [row, ...nested.flatMap(([path, each]) => rowsOf(owner, each, `${path}.`))];
  });
}

function part(schema: Schema, isWanted: (name: string) => boolean): Schema {
  return { ...schema, properties: Object.fromEntries(propertiesOf(schema).filter(([name]) => isWanted(name))) };
}

const fieldTable = (owner: string, schema: Schema, title = "Field"): string[] =>
  propertiesOf(schema).length > 0 ? [table([title, "Type", "Meaning"], rowsOf(owner, schema))] : [];

export function questionsPage(): string[] {
  const answers = QUESTION_ENTRIES.map(([, question]) => z.toJSONSchema(answerSchemaOf(question), { io: "input" }));
  const page = [
    "## In every answer",
    ...fieldTable(
      "",
      part(answers[0] ?? {}, (name) => IN_EVERY_ANSWER.includes(name)),
    ),
    "## Questions",
    ...QUESTION_ENTRIES.flatMap(([name, question], index) => [
      `### ${name}`,
      question.summary,
      ...(question.needs ?? []).map((input) => `It needs the input ${code(input)}.`),
      ...(question.takes ?? []).map((input) => `It also takes the input ${code(input)}.`),
      ...fieldTable(name, paramsJsonSchemaOf(question), "Parameter"),
      ...fieldTable(
        name,
        part(answers[index] ?? {}, (field) => !IN_EVERY_ANSWER.includes(field)),
      ),
    ]),
    "## Types",
  ];
  // A type's fields may bring further types, which the loop then meets too.
  for (const [name, schema] of sharedTypes) page.push(`### ${name}`, ...fieldTable(name, schema));
  if (missing.size > 0)
    throw new Error(`These fields have no meaning in field-meanings.ts:\n${[...missing].join("\n")}`);
  return page;
}
