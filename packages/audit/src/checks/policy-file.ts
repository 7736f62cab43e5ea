/** Reads policy files: text to checks as they are written, and the mistakes in their form. */
import { dig, type FieldPath, type ManifestFile, readSettings, textAt } from "@rolegraph/manifests";
import { closest, count, formatSource, getOrCreate, type Problem, type SourceLocation } from "@rolegraph/rbac";
import type * as z from "zod/mini";
import { type CheckSpec, POLICY_FORMAT, POLICY_VERSION, policySchemas } from "./schema.ts";

const MAX_POLICY_CHARS = 5_000_000;
const MAX_CHECKS = 2000;

export const CHECK_KINDS = ["only", "never", "must"] as const;

export interface WrittenCheck {
  readonly name: string;
  /** Absent if the check's form is wrong. */
  readonly spec?: CheckSpec;
  /** The names that its file vouches for. */
  readonly known: ReadonlySet<string>;
  readonly sourceAt: (...path: FieldPath) => SourceLocation;
}

export interface PolicyFiles {
  readonly checks: readonly WrittenCheck[];
  readonly problems: readonly Problem[];
}

/** Words that people bring from RBAC rules and from other tools. */
const SYNONYMS = new Map(
  Object.entries({
    apiGroups: "Write the group after the resource, as in deployments.apps.",
    nonResourceURLs: "Write URLs among the resources, as in /metrics.",
    names: "Did you mean resourceNames?",
    subjects: "Name them under only, never or must.",
  }),
);

function adviceOnKey(key: string, path: FieldPath): string {
  const { can, check, head } = policySchemas();
  const own = Object.keys((path.length === 0 ? head : path.at(-1) === "can" ? can : check).shape).filter(
    (each) => each !== "$schema",
  );
  const meant = closest(key, own);
  if (meant) return `Did you mean ${meant}?`;
  if (path.length === 2 && key in can.shape) return "Indent it under can.";
  if (path.length === 3 && key in check.shape) return "It belongs beside can, not under it.";
  return SYNONYMS.get(key) ?? `Choose from: ${own.join(", ")}.`;
}

function describeIssue(issue: z.core.$ZodIssue, path: FieldPath): string {
  const field = path.findLast((key) => typeof key === "string") ?? "The file";
  if (issue.input === undefined) return `${field} is missing.`;
  if (issue.code === "too_small" || issue.input === null)
    return `${field} ${typeof path.at(-1) === "number" ? "has an empty entry" : "is empty"}, so it can match nothing.`;
  if (issue.code !== "invalid_type")
    return `${field} must be a word or a list of words. Put numbers, yes and no in quotes.`;
  const wanted = new Map(
    Object.entries({
      boolean: "true or false",
      record: "a map of subjects and their namespaces",
      array: "a list, each entry after a dash",
      object: "a map of keys and values",
    }),
  );
  return `${typeof path.at(-1) === "number" ? `Each entry of ${field}` : field} must be ${wanted.get(issue.expected) ?? "text"}.`;
}

function faultsOfCombination({ indirect, existingNamespaces, can, ...spec }: CheckSpec): [string, string][] {
  const [kind, second] = CHECK_KINDS.filter((each) => spec[each] !== undefined);
  if (!kind) return [["name", "This check needs one of only, never and must."]];
  if (second)
    return [[second, `A check takes one of only, never and must, and this has ${kind} too. Make it two checks.`]];
  if (spec.onlyIn && kind !== "only") return [["onlyIn", "onlyIn goes with only."]];
  if (indirect && kind === "must")
    return [["indirect", "indirect goes with only or never: access that someone must have is direct."]];
  return existingNamespaces && !(kind === "must" && can.namespaces)
    ? [["existingNamespaces", "existingNamespaces goes with must and namespaces."]]
    : [];
}

function readFile({ name: file, text }: ManifestFile, problems: Problem[]): WrittenCheck[] {
  const refuse = (message: string, line = 1): [] => {
    problems.push({ code: "policy", severity: "error", message, source: { file, line } });
    return [];
  };
  if (text.length > MAX_POLICY_CHARS)
    return refuse(`The file is longer than the limit of ${count(MAX_POLICY_CHARS, "character")}.`);
  const { document, problems: syntax } = readSettings(text);
  for (const { message, line } of syntax) refuse(message, line);
  if (!document)
    return syntax.length > 0 ? [] : refuse("The file holds no check. Start one with: rolegraph check --init");
  const { value, place } = document;
  const lineAt = (...path: FieldPath): number => place.at(...path).line;
  if (dig(value, "format") !== POLICY_FORMAT)
    return refuse(
      `This is not a policy file, which starts with "format: ${POLICY_FORMAT}" and "version: ${POLICY_VERSION}".`,
      lineAt("format"),
    );
  const version = Number(dig(value, "version"));
  if (version !== POLICY_VERSION)
    return refuse(
      version > POLICY_VERSION
        ? "A newer Rolegraph wrote this file. Upgrade Rolegraph."
        : `The file needs the line "version: ${POLICY_VERSION}".`,
      lineAt("version"),
    );

  const parse = <Output>(schema: z.ZodMiniType<Output>, part: unknown, ...at: FieldPath): Output | undefined => {
    const { data, error } = schema.safeParse(part, { reportInput: true });
    const strays = error?.issues.filter((issue) => issue.code === "unrecognized_keys") ?? [];
    for (const issue of error?.issues ?? []) {
      const path = [...at, ...(issue.path as FieldPath)];
      if (issue.code === "unrecognized_keys")
        for (const key of issue.keys)
          refuse(`There is no key "${key}" here. ${adviceOnKey(key, path)}`, lineAt(...path, key));
      // A misspelt key is one mistake, not also a missing key.
      else if (!strays.some(({ keys }) => keys.some((key) => closest(key, [String(path.at(-1))]))))
        refuse(describeIssue(issue, path), lineAt(...path));
    }
    return data;
  };
  const head = parse(policySchemas().head, { ...(value as object), version });
  if (!head) return [];
  if (head.checks.length > MAX_CHECKS)
    return refuse(`The file has more than the limit of ${count(MAX_CHECKS, "check")}.`, lineAt("checks"));
  const known = new Set([head.known ?? []].flat());
  return head.checks.map((raw, index): WrittenCheck => {
    const own = place.at("checks", index);
    const sourceAt = (...path: FieldPath): SourceLocation => ({ file, line: own.at(...path).line });
    const spec = parse(policySchemas().check, raw, "checks", index);
    const faults = spec ? faultsOfCombination(spec) : [];
    for (const [key, message] of faults) refuse(message, sourceAt(key).line);
    const end = index + 1 < head.checks.length ? lineAt("checks", index + 1) : Infinity;
    const hasRepeat = syntax.some(({ line }) => line >= sourceAt().line && line < end);
    return {
      name: textAt(raw, "name") ?? `check ${index + 1}`,
      spec: faults.length > 0 || hasRepeat ? undefined : spec,
      known,
      sourceAt,
    };
  });
}

/** It never throws for bad input: that is reported in `problems`. */
export function readPolicyFiles(files: readonly ManifestFile[]): PolicyFiles {
  const problems: Problem[] = [];
  const first = new Map<string, WrittenCheck>();
  const checks = files
    .flatMap((file) => readFile(file, problems))
    .map((check) => {
      const earlier = getOrCreate(first, check.name, () => check);
      if (earlier === check) return check;
      const message = `The check at ${formatSource(earlier.sourceAt())} has this name too. Rename one.`;
      problems.push({ code: "policy", severity: "error", message, source: check.sourceAt("name") });
      return { ...check, spec: undefined };
    });
  return { checks, problems };
}
