/** Gathers what an object that is not expanded refers to: other objects, and files of values. */
import { append, compareText, Glob, unique } from "@rolegraph/rbac";
import { namesEnvironment } from "../gaps.ts";
import type { ManifestFile } from "../manifests.ts";
import { canonicalJson, canonicalYaml } from "../text/canonical.ts";
import { dig, isRecord, textAt } from "../text/document.ts";
import { listOf, valuesUnder, withoutScheduling } from "./granting-kinds.ts";
import { type Json, type ObjectType, textOf } from "./value-location.ts";

interface Reference {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
  /** The one key of a ConfigMap or Secret that is read. */
  readonly key?: string;
}

export interface Placed {
  readonly object: Json;
  readonly root: string;
}

/** What is under these keys is for a workload, or only unlocks a source. */
const NOT_FOLLOWED = /^(?:values|valuesObject|decryption|(?:cert|proxy)SecretRef|imagePullSecrets|verify)$/;
const HOLDS_YAML = /^(?:values|valuesContent|patch)$|\.ya?ml$/;

function kindForKey(key: string): string | undefined {
  if (/secret/i.test(key)) return "Secret";
  if (/configMap/i.test(key)) return "ConfigMap";
  return key === "project" ? "AppProject" : key === "source" ? "CatalogSource" : undefined;
}

function referencesIn(value: unknown, key = ""): Reference[] {
  if (Array.isArray(value)) return value.flatMap((item) => referencesIn(item, key));
  const implied = kindForKey(key);
  if (typeof value === "string") return implied ? [{ kind: implied, name: value }] : [];
  if (!isRecord(value)) return [];
  const [kind, name] = [textAt(value, "kind") ?? implied, textAt(value, "name")];
  const own =
    kind && name ? [{ kind, name, namespace: textAt(value, "namespace"), key: textAt(value, "valuesKey") }] : [];
  return [
    ...own,
    ...Object.entries(value).flatMap(([each, inner]) => (NOT_FOLLOWED.test(each) ? [] : referencesIn(inner, each))),
  ];
}

/** With the YAML in its strings made comparable too. */
export function comparable(value: unknown): string {
  const normal = (each: unknown, key: string): unknown => {
    if (typeof each === "string") return HOLDS_YAML.test(key) && each.includes("\n") ? canonicalYaml(each) : each;
    if (Array.isArray(each)) return each.map((item) => normal(item, key));
    return isRecord(each)
      ? Object.fromEntries(Object.entries(each).map(([name, inner]) => [name, normal(inner, name)]))
      : each;
  };
  return canonicalJson(normal(value, ""));
}

function environmentOf(root: string): string {
  return root
    .split("/")
    .filter((_, index, parts) => namesEnvironment(parts, index))
    .join("/");
}

/** The fixed end of a path, in which each template stands for anything. */
function patternOf(path: string): Glob {
  const end = path.replace(/\{\{.*?\}\}|\$\{.*?\}/g, "*").replace(/^(?:\$\w+\/|\.{0,2}\/|\*+\/|secrets:\/\/)+/, "");
  return new Glob(`*/${end.replaceAll("**/", "*")}`);
}

function pathsIn(value: unknown): string[] {
  if (typeof value === "string")
    return value.length < 300 && /\.(?:ya?ml|json)$/.test(value) && !/^https?:/.test(value)
      ? [value.replace(/^.*\s(?![^{]*\}\})/s, "")]
      : [];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(pathsIn) : [];
}

/** Those of the files that a path in the value may name, whatever its templates and variables stand for. */
export function filesNamedIn(value: unknown, files: readonly ManifestFile[]): ManifestFile[] {
  const patterns = files.length > 0 ? unique(pathsIn(value)).map(patternOf) : [];
  return patterns.length > 0
    ? files.filter(({ name, root = name }) => patterns.some((each) => each.matches(`/${root}`)))
    : [];
}

const folderOf = (root: string): string => root.slice(0, root.lastIndexOf("/") + 1);

export class Referables {
  private readonly byName = new Map<string, Placed[]>();
  private readonly namespaces: Placed[] = [];

  add(object: Json, { group, kind }: ObjectType, root: string): void {
    if (kind === "Namespace") return void this.namespaces.push({ object, root });
    const makesSecret = /^(?:Sealed|External|Sops)Secret$/.test(kind);
    if (
      !makesSecret &&
      group !== "source.toolkit.fluxcd.io" &&
      !/^(?:ConfigMap|Secret|AppProject|CatalogSource|ResourceSetInputProvider)$/.test(kind)
    )
      return;
    const name = textAt(object, "spec", "target", "name") ?? textOf(dig(object, "metadata", "name"));
    append(this.byName, `${makesSecret ? "Secret" : kind}/${name}`, { object, root });
  }

  /** Applying an object can set its namespace, so one without a namespace fits, and any does if none other fits. */
  find({ kind, name, namespace }: Reference, from: Placed): Placed[] {
    const isLocal = kind !== "AppProject" && kind !== "CatalogSource";
    const wanted = namespace ?? (isLocal ? textAt(from.object, "metadata", "namespace") : undefined);
    const named = this.byName.get(`${kind}/${name}`) ?? [];
    const fitting = named.filter(
      ({ object }) => wanted === undefined || (textAt(object, "metadata", "namespace") ?? wanted) === wanted,
    );
    return fitting.length > 0 ? fitting : named;
  }

  /** `valueFiles` are the files that hold no objects. */
  contentFor(part: unknown, from: Placed, valueFiles: readonly ManifestFile[], implied?: RegExp): string[] {
    const texts: string[] = [];
    const seen = new Set<string>();
    let isMissing = false;
    const queue = referencesIn(part).map((reference) => ({ reference, owner: from }));
    for (const { reference, owner } of queue) {
      const id = JSON.stringify(reference);
      if (seen.has(id)) continue;
      seen.add(id);
      const found = this.find(reference, owner);
      isMissing ||= found.length === 0 && (reference.kind === "ConfigMap" || reference.kind === "Secret");
      for (const each of found) {
        const { data, stringData, binaryData, spec } = each.object;
        const { key } = reference;
        const values = [data, stringData, binaryData].map((map) =>
          key === undefined ? map : { [key]: dig(map, key) },
        );
        const place = [environmentOf(each.root), textAt(each.object, "metadata", "namespace")];
        texts.push(comparable([reference.kind, reference.name, place, values, withoutScheduling(spec)]));
        queue.push(...referencesIn(dig(spec, "sourceRef")).map((next) => ({ reference: next, owner: each })));
      }
    }
    const named = new Set(filesNamedIn(part, valueFiles));
    const home = folderOf(from.root);
    for (const file of isMissing || implied ? valueFiles : named) {
      const { name, root = name, text } = file;
      // What no file defines, kustomize may generate from the files beside the object.
      const isBeside =
        isMissing &&
        folderOf(root).startsWith(home) &&
        /values|config|\/helm\//i.test(root.slice(Math.max(home.length - 1, 0)));
      if (root !== from.root && (isBeside || implied?.test(root) || named.has(file)))
        texts.push(`${root.startsWith(home) ? root.slice(home.length) : root}\n${canonicalYaml(text)}`);
    }
    return texts.sort(compareText);
  }

  /** The namespaces that have a label by which the part selects, with those labels. */
  namespacesSelectedBy(part: unknown): string[] {
    const keys = new Set([
      ...valuesUnder(part, /^matchLabels$/).flatMap((labels) => (isRecord(labels) ? Object.keys(labels) : [])),
      ...valuesUnder(part, /^matchExpressions$/).flatMap((each) => listOf(dig(each, "key"))),
    ]);
    return (keys.size > 0 ? this.namespaces : [])
      .flatMap(({ object }) => {
        const labels = dig(object, "metadata", "labels");
        const selected = Object.entries(isRecord(labels) ? labels : {}).filter(([key]) => keys.has(key));
        return selected.length > 0
          ? canonicalJson([dig(object, "metadata", "name"), Object.fromEntries(selected)])
          : [];
      })
      .sort(compareText);
  }
}
