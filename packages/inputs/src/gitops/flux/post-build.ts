/** A Kustomization's `postBuild`: variables from its spec and from ConfigMaps and Secrets, put into the text of each object. */
import { comparable, dig, isRecord, type Json, listOf, textAt, textOf } from "@rolegraph/manifests";
import { joinWords, unique } from "@rolegraph/rbac";
import type { Kustomized } from "../../expanders/kustomize/build.ts";
import { takeOrigin } from "../../expanders/kustomize/origins.ts";
import type { Deployment } from "../deployment.ts";
import { NotFollowed } from "../not-followed.ts";
import { type DeployedObject, type ObjectKey, UNKNOWN, unknownsIn } from "../objects.ts";
import { type Data, type DataEntry, dataOf } from "./data.ts";
import { envsubst } from "./envsubst.ts";

const SWITCH = "kustomize.toolkit.fluxcd.io/substitute";

export function variableSourcesOf(deployment: Deployment): ObjectKey[] {
  const references = listOf(dig(deployment.spec, "postBuild", "substituteFrom"));
  return references.map((each) => ({ ...deployment.keyOf(each), namespace: deployment.key.namespace }));
}

/** The part of an object that answers rest on. Undefined for an object that has none. */
function partThatBears({
  kind,
  metadata,
  spec,
  data,
  users,
  rules,
  aggregationRule,
  roleRef,
  subjects,
}: Json): unknown {
  const [name, namespace, labels] = ["name", "namespace", "labels"].map((key) => dig(metadata, key));
  if (kind === "Namespace")
    return [name, Object.entries(isRecord(labels) ? labels : {}).filter(([key]) => key.startsWith("pod-security"))];
  if (kind === "ConfigMap")
    return name === "aws-auth" || dig(data, "mapRoles") !== undefined ? [name, namespace, data] : undefined;
  if (/^(?:(?:Cluster)?Role(?:Binding)?|Group)$/.test(textOf(kind)) || unknownsIn(kind).length > 0)
    return [kind, name, namespace, kind === "ClusterRole" && labels, rules, aggregationRule, roleRef, subjects, users];
  const pod = dig(dig(spec, "jobTemplate", "spec") ?? spec, "template", "spec") ?? spec;
  const account = dig(pod, "serviceAccountName") ?? dig(pod, "serviceAccount");
  return account !== undefined && dig(pod, "containers") ? [namespace, account] : undefined;
}

class PostBuild {
  /** The later wins. */
  private readonly layers: Data[];

  constructor(private readonly deployment: Deployment) {
    const [given, marked] = [deployment.spec, deployment.markedSpec()].map((spec) =>
      dig(spec, "postBuild", "substitute"),
    );
    const entries = Object.entries(isRecord(given) ? given : {}).map(([name, each]): [string, DataEntry] => {
      const [value, withMarks] = [String(each), String(dig(marked, name))];
      return [name, { value, marked: value === withMarks ? undefined : withMarks, written: value }];
    });
    const own = { from: "the Kustomization that deploys it", entries: new Map(entries), content: "" };
    this.layers = [...variableSourcesOf(deployment).map((key) => dataOf(deployment, key)), own];
  }

  get isActive(): boolean {
    const isAlways = dig(this.deployment.spec, "postBuild", "substituteStrategy") === "Always";
    return isAlways || this.layers.some(({ entries }) => entries?.size !== 0);
  }

  get content(): string[] {
    return this.layers.map(({ content }) => content);
  }

  /** The layers that may have the last word on a variable, the last first. */
  private layersOf(name: string): Data[] {
    const last = this.layers.findLastIndex(({ entries }) => entries?.has(name));
    return this.layers.filter(({ entries }, index) => index === last || (index > last && !entries)).reverse();
  }

  private readonly likeliest = (name: string): string | undefined =>
    this.layersOf(name).at(-1)?.entries?.get(name)?.value?.replaceAll("\n", "");

  private readonly withDoubt = (name: string): string | undefined => {
    const [last] = this.layersOf(name);
    const entry = last?.entries?.get(name);
    return last && (entry?.marked ?? entry?.value ?? UNKNOWN + name).replaceAll("\n", "");
  };

  apply({ text, ...object }: Kustomized["objects"][number]): DeployedObject {
    const isOff = ["labels", "annotations"].some((key) => dig(object.value, "metadata", key, SWITCH) === "disabled");
    const written = isOff ? "" : text();
    if (!written.includes("$")) return { ...object, isSubstituted: true };
    const parse = (substituted: string): Json => {
      const [document, second] = this.deployment.options.toolbox.parsed.objectsIn(substituted) ?? [];
      if (isRecord(document?.value) && !second) return takeOrigin(document.value).value;
      throw new NotFollowed(
        "has a variable whose value does not fit where it is used",
        "Run flux build kustomization to see where.",
        "failed-build",
      );
    };
    const marked = envsubst(
      written,
      this.withDoubt,
      (name) => UNKNOWN + name,
      (value) => value.includes(UNKNOWN),
    );
    if (!marked.includes(UNKNOWN)) return { ...object, value: parse(marked), isSubstituted: true };
    const likeliest = envsubst(written, this.likeliest, (_name, expression) => expression);
    return { ...object, value: parse(likeliest), marked: parse(marked), isSubstituted: true };
  }

  /** Adds a gap if what is in doubt bears on access. */
  judge({ value, marked, file, place }: DeployedObject): void {
    const part = marked && partThatBears(marked);
    const names = unknownsIn(part);
    if (names.length === 0) return;
    const layers = names.flatMap((name) => this.layersOf(name));
    const from = joinWords(unique(layers.map((each) => each.from)), 3, "or");
    const held = names.flatMap((name) =>
      this.layersOf(name).map(({ entries, content }) => entries?.get(name)?.written ?? content),
    );
    const gap = this.deployment.gapOf({
      reason: "",
      hint:
        layers.length > 0
          ? "Keep that value in the repository, or ignore the Kustomization in rolegraph.yaml."
          : "Give it a value under postBuild.",
      content: comparable([part, partThatBears(value), held]),
    });
    const what = `${textOf(value.kind)} ${textAt(value, "metadata", "name") ?? ""}`;
    const cause =
      layers.length > 0
        ? `may come from ${from}, which cannot be read here`
        : "has no value, or a form that is not evaluated";
    const reason = `${what} uses the variable ${joinWords(names, 3)} of ${this.deployment.label}, which ${cause}`;
    this.deployment.gaps.push({ ...gap, source: { file, line: place.line }, reason });
  }
}

export function substituted(deployment: Deployment, objects: Kustomized["objects"]): DeployedObject[] {
  const postBuild = new PostBuild(deployment);
  if (!postBuild.isActive) return objects.map(({ text: _text, ...object }) => object);
  const results = objects.map((object) => postBuild.apply(object));
  for (const object of results) postBuild.judge(object);
  return results;
}

/** For the gap of a Kustomization that cannot be built. */
export const variablesContentOf = (deployment: Deployment): string[] => new PostBuild(deployment).content;
