/** Fills in the templates of an ApplicationSet. */
import { decodeText, dig, isRecord, type Json } from "@rolegraph/manifests";
import { unique } from "@rolegraph/rbac";
import { RANDOM } from "../../expanders/helm/instrument.ts";
import { STRING } from "../../expanders/helm/template.ts";
import { ToolFailure } from "../../tool.ts";
import type { Deployment } from "../deployment.ts";
import { NotFollowed, REVIEW_HINT } from "../not-followed.ts";

const ACTION = /\{\{(.*?)\}\}/gs;
const NORMALIZE = new RegExp(`${STRING.source}|(?<![\\w.$])normalize\\b`, "g");

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return value.includes("{{") ? [value] : [];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return isRecord(value) ? Object.entries(value).flatMap(textsIn) : [];
}

function withTexts(value: unknown, textFor: (text: string) => string): unknown {
  if (typeof value === "string") return value.includes("{{") ? textFor(value) : value;
  if (Array.isArray(value)) return value.map((item) => withTexts(item, textFor));
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map((entry) => withTexts(entry, textFor) as [string, unknown]))
    : value;
}

/** Without `goTemplate`, a name that is no parameter stays as it is. */
function filledPlainly(text: string, parameters: Json): string {
  return text.replace(ACTION, (action, name: string) => {
    const value = Object.hasOwn(parameters, name.trim()) ? parameters[name.trim()] : undefined;
    return typeof value === "string" ? value : action;
  });
}

/** A Go template that only names texts among the parameters. Undefined for any other. */
function filledSimply(text: string, parameters: Json): string | undefined {
  let isSimple = true as boolean;
  const filled = text.replace(ACTION, (action, code: string) => {
    const [, keys, indexed, index] = /^\s*(?:\.([\w.]+)|index\s+\.([\w.]+)\s+(\d+))\s*$/.exec(code) ?? [];
    const found = dig(parameters, ...(keys ?? indexed ?? "").split("."));
    const value: unknown = index !== undefined && Array.isArray(found) ? found[Number(index)] : found;
    isSimple &&= typeof value === "string" && (index === undefined || Array.isArray(found));
    return typeof value === "string" ? value : action;
  });
  return isSimple ? filled : undefined;
}

/** Helm has Go's templates and the same library of functions, so it evaluates the others. Gives each text for each set in turn. */
async function filledByHelm(
  deployment: Deployment,
  texts: readonly string[],
  sets: readonly Json[],
): Promise<string[]> {
  const actions = texts
    .flatMap((text) => text.match(ACTION) ?? [])
    .map((action) => action.replace(new RegExp(STRING.source, "g"), ""));
  if (actions.some((action) => RANDOM.test(action)))
    throw new NotFollowed("has a template that depends on the time or on chance", REVIEW_HINT);
  const named = (text: string): string =>
    text.replace(ACTION, (action) =>
      action.replace(NORMALIZE, (word) => (word === "normalize" ? 'include "normalize"' : word)),
    );
  const template = [
    '{{ define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}{{ end }}',
    ...texts.map((text, index) => `{{ define "${String(index)}" }}${named(text)}{{ end }}`),
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: texts}",
    `texts: "{{ range (fromJson .Values.json).sets }}${texts.map((_, index) => `{{ include "${String(index)}" . | b64enc }};`).join("")}{{ end }}"`,
  ].join("\n");
  const files = new Map([
    ["Chart.yaml", "apiVersion: v2\nname: templates\nversion: 1.0.0\n"],
    ["values.yaml", JSON.stringify({ json: JSON.stringify({ sets }) })],
    ["templates/texts.yaml", template],
  ]);
  const invocation = { purpose: `evaluate the templates of ${deployment.label}`, hint: "" };
  const output = await deployment.options.toolbox
    .runOn(files, "helm", ["template", "."], invocation)
    .catch((error: unknown) => {
      if (error instanceof ToolFailure) return "";
      throw error;
    });
  const filled = /^texts: "(.*);"\s*$/m.exec(output)?.[1]?.split(";") ?? [];
  if (filled.length !== texts.length * sets.length)
    throw new NotFollowed("has a template that could not be evaluated", REVIEW_HINT, "failed-build");
  return filled.map((each) => decodeText(Buffer.from(each, "base64")));
}

/** The value once for each set of parameters, with the templates in its keys and texts filled in. */
export async function filledIn(deployment: Deployment, value: unknown, sets: readonly Json[]): Promise<unknown[]> {
  if (deployment.spec.goTemplate !== true)
    return sets.map((set) => withTexts(value, (text) => filledPlainly(text, set)));
  const others = unique(textsIn(value)).filter((text) => sets.some((set) => filledSimply(text, set) === undefined));
  const filled = others.length > 0 ? await filledByHelm(deployment, others, sets) : [];
  return sets.map((set, index) =>
    withTexts(
      value,
      (text) =>
        (others.includes(text) ? filled[index * others.length + others.indexOf(text)] : filledSimply(text, set)) ??
        text,
    ),
  );
}
