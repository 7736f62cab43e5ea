/** Reads rolegraph.yaml. The published JSON Schema is made from the same shape, so the two cannot differ. */
import { closest, count, joinWords, type OperatorDescription, type SourceLocation, UserError } from "@rolegraph/rbac";
import * as z from "zod/mini";
import { faultOfOperator, operatorSchema } from "./operators/schema.ts";
import { OPERATORS } from "./operators/table.ts";
import { dig, type FieldPath } from "./text/document.ts";
import { readSettings } from "./text/settings.ts";

export const CONFIG_FILE = "rolegraph.yaml";
const [FORMAT, VERSION] = ["rolegraph-config", 1];
const MAX_CHARS = 1_000_000;

/** What an entry of `ignore` can name. */
const TARGETS = {
  path: "Files or folders that are never deployed, relative to this file. ** crosses folders.",
  chart: "A chart's name, for the releases of it that are not expanded and for its branches that are not rendered.",
  module: "A Terraform module's source, without its ?ref= part.",
  role: "A role that bindings name and the manifests do not define.",
  group: "A group whose members nobody listed.",
  user: "A user whose groups nobody listed.",
  operator:
    "An operator's name, for the objects that make it create RBAC objects; or the API group of one that nobody described.",
  cloud: "eks, gke or aks, for a cluster whose export of that cloud's access is not given.",
  object: "KIND/NAME or KIND/NAMESPACE/NAME of an object that is not expanded.",
} as const;

export interface IgnoreRule {
  readonly target: keyof typeof TARGETS;
  readonly pattern: string;
  readonly reason: string;
  readonly source: SourceLocation;
}

/** One cluster, and the paths that are deployed to it. */
export interface ContextRule {
  readonly name: string;
  readonly paths: readonly string[];
  readonly source: SourceLocation;
}

export interface Config {
  readonly contexts: readonly ContextRule[];
  readonly ignore: readonly IgnoreRule[];
  readonly operators: readonly OperatorDescription[];
}

const TARGET_NAMES = Object.keys(TARGETS) as IgnoreRule["target"][];

function buildSchemas() {
  const text = (description: string) => z.string().check(z.regex(/\S/), z.describe(description));
  const targets = Object.fromEntries(
    TARGET_NAMES.map((name) => [name, z.optional(text(`${TARGETS[name]} * and ? are wildcards.`))]),
  );
  const entry = z.strictObject({
    ...(targets as Record<IgnoreRule["target"], z.ZodMiniOptional<z.ZodMiniString>>),
    reason: text("Why it cannot grant access that matters."),
  });
  const context = z.strictObject({
    name: text("The name by which --context picks the cluster."),
    paths: z.array(text("A file or folder, relative to this file. * and ** are wildcards.")).check(z.minLength(1)),
  });
  const file = z.strictObject({
    $schema: z.optional(z.string()),
    format: z.literal(FORMAT),
    version: z.literal(VERSION),
    contexts: z.optional(
      z.nullable(z.array(context).check(z.describe("The clusters, where the layout does not tell."))),
    ),
    ignore: z.optional(z.nullable(z.array(entry).check(z.describe("The gaps to close. Reports count them.")))),
    operators: z.optional(
      z.nullable(
        z.array(operatorSchema()).check(z.describe("What your own operators do for whoever writes their resources.")),
      ),
    ),
  });
  return { entry, context, file };
}

export function configJsonSchema(): object {
  const { entry, file } = buildSchemas();
  return z.toJSONSchema(file, {
    target: "draft-7",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema === entry) jsonSchema.oneOf = TARGET_NAMES.map((name) => ({ required: [name] }));
    },
  });
}

function describeIssue(issue: z.core.$ZodIssue, known: readonly string[]): [FieldPath, string] {
  const path = issue.path as FieldPath;
  const field = path.at(-1);
  if (issue.code === "unrecognized_keys") {
    const [key = ""] = issue.keys;
    const meant = closest(key, known);
    return [
      [...path, key],
      `There is no key "${key}" here. ${meant ? `Did you mean ${meant}?` : `Choose from: ${known.join(", ")}.`}`,
    ];
  }
  if (path.includes("paths")) return [path, "paths must be a list of files and folders, such as [clusters/prod]."];
  const example =
    path[0] === "contexts" ? "name: prod, paths: [clusters/prod]" : 'path: "testdata/**", reason: Never deployed';
  if (typeof field === "number") return [path, `Each entry is a map, such as { ${example} }.`];
  if (path.length === 1) return [path, `${String(field)} must be a list, each entry after a dash.`];
  return [
    path,
    issue.input === undefined ? `${String(field)} is missing.` : `${String(field)} must be text that is not blank.`,
  ];
}

function describeOperatorIssue(issue: z.core.$ZodIssue): [FieldPath, string] {
  const path = issue.path as FieldPath;
  const field = String(path.findLast((key) => typeof key === "string"));
  if (issue.code === "unrecognized_keys")
    return [[...path, issue.keys[0] ?? ""], `There is no key "${issue.keys[0] ?? ""}" here.`];
  if (issue.input === undefined) return [path, `${field} is missing.`];
  if (issue.code === "invalid_value")
    return [path, `${field} must be ${joinWords(issue.values.map(String), Infinity, "or")}.`];
  if (issue.code === "invalid_type")
    return [
      path,
      `${field} must be ${{ array: "a list", object: "a map", record: "a map", string: "text" }[issue.expected as string] ?? "true or false"}.`,
    ];
  if (field === "when") return [path, "This is no test."];
  return [
    path,
    `${field} must be spelt ${field === "account" ? "NAMESPACE/NAME" : field === "name" ? "out" : "as RESOURCE.GROUP"}.`,
  ];
}

/** Throws a UserError with the line of the first mistake. Going on without the file would answer another question. */
export function readConfig({ name: file, text }: { name: string; text: string }): Config {
  const refuse = (line: number, message: string): UserError =>
    new UserError(
      `${file}:${line}: ${message}`,
      "docs/reference/gate.md describes the file, and schemas/config.schema.json lets an editor check it.",
    );
  if (text.length > MAX_CHARS)
    throw refuse(1, `The file is longer than the limit of ${count(MAX_CHARS, "character")}.`);
  const {
    document,
    problems: [problem],
  } = readSettings(text);
  if (problem) throw refuse(problem.line, problem.message);
  if (!document) return { contexts: [], ignore: [], operators: [] };
  const { value, place } = document;
  const version = Number(dig(value, "version"));
  if (dig(value, "format") === FORMAT && version > VERSION)
    throw refuse(place.at("version").line, "A newer Rolegraph wrote this file. Upgrade Rolegraph.");
  if (dig(value, "format") !== FORMAT || version !== VERSION)
    throw refuse(place.at("format").line, `The file must start with "format: ${FORMAT}" and "version: ${VERSION}".`);
  const schemas = buildSchemas();
  const { data, error } = schemas.file.safeParse({ ...(value as object), version }, { reportInput: true });
  // A misspelt key is one mistake, not also a missing key.
  const issue = error?.issues.find(({ code }) => code === "unrecognized_keys") ?? error?.issues[0];
  if (issue && issue.path.length > 1 && issue.path[0] === "operators") {
    const [path, message] = describeOperatorIssue(issue);
    throw refuse(place.at(...path).line, `${message} docs/reference/operators.md has the form.`);
  }
  if (issue) {
    const { shape } =
      issue.path.length === 0 ? schemas.file : issue.path[0] === "contexts" ? schemas.context : schemas.entry;
    const [path, message] = describeIssue(
      issue,
      Object.keys(shape).filter((key) => key !== "$schema"),
    );
    throw refuse(place.at(...path).line, message);
  }
  const ignore = (data?.ignore ?? []).map((entry, index): IgnoreRule => {
    const { line } = place.at("ignore", index);
    const [target, second] = TARGET_NAMES.filter((name) => entry[name] !== undefined);
    if (!target || second)
      throw refuse(
        line,
        `An entry names one of ${joinWords(TARGET_NAMES, Infinity, "or")}${second ? `, and this has ${target} and ${second}. Make it two entries` : ""}.`,
      );
    return { target, pattern: entry[target]?.trim() ?? "", reason: entry.reason.trim(), source: { file, line } };
  });
  const contexts = (data?.contexts ?? []).map(({ name, paths }, index, all): ContextRule => {
    const { line } = place.at("contexts", index);
    if (all.findIndex((each) => each.name.trim() === name.trim()) < index)
      throw refuse(line, `An earlier context is named ${name} too. Give one entry all its paths.`);
    return { name: name.trim(), paths: paths.map((each) => each.trim()), source: { file, line } };
  });
  const operators = data?.operators ?? [];
  for (const [index, operator] of operators.entries()) {
    const isTaken = [...OPERATORS, ...operators.slice(0, index)].some(({ name }) => name === operator.name);
    const fault = isTaken
      ? `Another operator is named ${operator.name}. Choose another name.`
      : faultOfOperator(operator);
    if (fault) throw refuse(place.at("operators", index).line, fault);
  }
  return { contexts, ignore, operators };
}
