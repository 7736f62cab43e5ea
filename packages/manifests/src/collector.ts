import {
  closest,
  formatRef,
  formatSource,
  keyOf,
  listed,
  RBAC_GROUP,
  refOf,
  type Declared,
  type ObjectRef,
  type Problem,
  type Severity,
} from "@rolegraph/rbac";
import { LIMITS } from "./limits.ts";
import { Fields, formatPath, Refusal, type UnknownField } from "./objects/fields.ts";
import { RBAC_KINDS, readerOf } from "./objects/kinds.ts";
import { instantiate } from "./objects/openshift-template.ts";
import type { ObjectReader, Part } from "./objects/reading.ts";
import { dig, isRecord, type Place } from "./text/document.ts";

type Json = Readonly<Record<string, unknown>>;

/** A value's place, and what the list or template around it says about it. */
interface Site {
  readonly file: string;
  readonly place: Place;
  readonly depth: number;
  readonly implied?: { readonly apiVersion: string; readonly kind: string };
  readonly template?: { readonly name: string; readonly unset: readonly string[] };
}

const KUSTOMIZE = "Give the built result instead: kustomize build DIRECTORY";
const RBAC_FIELDS = ["roleRef", "subjects", "aggregationRule"];
const TOP_FIELDS = ["apiVersion", "kind", "metadata"];

/** Gathers what the documents of all files hold, and what is wrong with them. */
export class Collector {
  readonly problems: Problem[] = [];
  readonly read = new Map<string, number>();
  readonly ignored = new Map<string, number>();
  /** Grows whenever a value turns out to be of a kind that is read. */
  relevant = 0;
  private readonly byKey = new Map<string, Part>();
  private readonly defaultNamespace: string;

  constructor(defaultNamespace: string) {
    this.defaultNamespace = defaultNamespace;
  }

  parts(): Iterable<Part> {
    return this.byKey.values();
  }

  add(value: unknown, site: Site): void {
    if (site.depth > LIMITS.nesting) {
      this.report(site, "limit", "error", `Lists nest deeper than the limit of ${LIMITS.nesting} levels.`);
    } else if (Array.isArray(value)) {
      const [first] = value as unknown[];
      if (dig(first, "op") && dig(first, "path"))
        this.report(site, "kustomize", "error", `This is a JSON patch. ${KUSTOMIZE}`);
      else if (dig(first, "verbs") && !dig(first, "kind")) this.reportFragment(site);
      else this.addItems(value, site, site.place);
    } else if (isRecord(value)) this.addObject(value, site);
  }

  private addItems(items: readonly unknown[], site: Site, list: Place, implied?: Site["implied"]): void {
    items.forEach((item, index) => this.add(item, { ...site, place: list.at(index), depth: site.depth + 1, implied }));
  }

  private addObject(object: Json, site: Site): void {
    const kind = textOf(object.kind) || (site.implied?.kind ?? "");
    const apiVersion = textOf(object.apiVersion) || (site.implied?.apiVersion ?? "");
    const slash = apiVersion.indexOf("/");
    const [group, version] = [apiVersion.slice(0, Math.max(slash, 0)), apiVersion.slice(slash + 1)];

    if ((kind === "" || kind.endsWith("List")) && (Array.isArray(object.items) || object.items === null)) {
      const items = (object.items ?? []) as unknown[];
      this.addItems(items, site, site.place.at("items"), { apiVersion, kind: kind.slice(0, -"List".length) });
    } else if (kind === "Template" && (group === "template.openshift.io" || apiVersion === "v1")) {
      this.guard(object, kind, site, () => this.addTemplate(object, site));
    } else if (
      group === "kustomize.config.k8s.io" ||
      (kind === "" && /(^|[/\\])kustomization\.ya?ml$/.test(site.file))
    ) {
      const message = `A kustomization is not followed: its namespace, prefixes, labels and patches are missing here. ${KUSTOMIZE}`;
      this.report(site, "kustomize", "warning", message);
    } else {
      const reader = apiVersion === "" ? undefined : readerOf(group, kind);
      if (reader) this.guard(object, kind, site, () => this.readWith(reader, object, { group, version, kind }, site));
      else this.ignore(object, { apiVersion, group, kind }, site);
    }
  }

  private addTemplate(template: Json, site: Site): void {
    const name = `Template ${textOf(dig(template, "metadata", "name"))}`;
    const list = site.place.at("objects");
    instantiate(new Fields(template)).forEach(({ object, unset }, index) => {
      this.add(object, { file: site.file, place: list.at(index), depth: site.depth + 1, template: { name, unset } });
    });
  }

  private readWith(
    reader: ObjectReader,
    object: Json,
    type: { group: string; version: string; kind: string },
    site: Site,
  ): void {
    const { group, version, kind } = type;
    const isRbac = RBAC_KINDS.includes(kind);
    if (group === RBAC_GROUP && !["v1", "v1beta1", "v1alpha1"].includes(version)) {
      throw new Refusal(["apiVersion"], `must be ${RBAC_GROUP}/v1`);
    }
    if (isRbac && site.template?.unset.length) {
      const names = listed(site.template.unset);
      throw new Refusal([], `it needs a value for ${names}. Use: oc process --local -f FILE -p NAME=VALUE -o yaml`);
    }
    if (isPatch(object, isRbac)) {
      this.report(
        site,
        "kustomize",
        isRbac ? "error" : "note",
        `This is a kustomize patch, not a whole object. ${KUSTOMIZE}`,
      );
      return;
    }
    const fields = new Fields(object);
    const sourceAt = (path: readonly (string | number)[]) => ({ file: site.file, line: site.place.at(...path).line });
    let parts: Part[];
    try {
      parts = reader(fields, { kind, version, defaultNamespace: this.defaultNamespace, live: false, sourceAt });
    } finally {
      // A misspelt field is often the reason for a refusal, so it is reported either way.
      for (const field of fields.unknown) this.reportUnknown(field, this.refOfRaw(object, kind), site);
    }
    for (const part of parts) this.keep(part, site);
    tally(this.read, kind);

    if (group === RBAC_GROUP && version !== "v1") {
      const message = `${RBAC_GROUP}/${version} is not served since Kubernetes 1.22. It was analysed as v1, which is what to write.`;
      this.report(
        { ...site, place: site.place.at("apiVersion") },
        "removed-api-version",
        "error",
        message,
        this.refOfRaw(object, kind),
      );
    } else if (isRbac && group === "" && !site.template) {
      const message = `Only OpenShift 3 serves ${kind} under apiVersion ${version}, and it was analysed as OpenShift's. Kubernetes needs ${RBAC_GROUP}/v1.`;
      this.report(
        { ...site, place: site.place.at("apiVersion") },
        "removed-api-version",
        "error",
        message,
        this.refOfRaw(object, kind),
      );
    }
  }

  private guard(object: Json, kind: string, site: Site, work: () => void): void {
    this.relevant++;
    try {
      work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const ref = this.refOfRaw(object, kind);
      const message = `${formatRef(ref)} was left out: ${error.message}.`;
      this.report({ ...site, place: site.place.at(...error.path) }, "invalid-object", "error", message, ref);
    }
  }

  private keep(given: Part, site: Site): void {
    if ("resource" in given) {
      this.byKey.set(`${given.resource.group}/${given.resource.name}`, given);
      return;
    }
    const part =
      site.template && "rbac" in given ? { rbac: { ...given.rbac, derivedFrom: site.template.name } } : given;
    const object = objectOf(part);
    const key = keyOf(object);
    const earlier = this.byKey.get(key);
    this.byKey.set(key, part);
    if (!earlier || !("rbac" in earlier) || contentOf(earlier.rbac) === contentOf(object)) return;
    const where = earlier.rbac.source ? formatSource(earlier.rbac.source) : "an earlier place";
    const message = `${formatRef(object)} is also defined at ${where}, with other content. This one replaces it.`;
    this.report(site, "duplicate-object", "warning", message, refOf(object));
  }

  private ignore(
    object: Json,
    { apiVersion, group, kind }: { apiVersion: string; group: string; kind: string },
    site: Site,
  ): void {
    const meant = RBAC_KINDS.includes(kind) ? kind : closest(kind, RBAC_KINDS);
    const rbacShaped =
      RBAC_FIELDS.some((key) => key in object) ||
      (Array.isArray(object.rules) && Boolean(dig(object.rules[0], "verbs")));
    const wrongGroup =
      apiVersion === "" ||
      group === "" ||
      group.startsWith("rbac.authorization") ||
      Boolean(closest(group, [RBAC_GROUP]));
    if (group === RBAC_GROUP || (meant && wrongGroup)) {
      this.guard(object, kind || "Object", site, () => {
        if (meant === kind) throw new Refusal(["apiVersion"], `must be ${RBAC_GROUP}/v1`);
        throw new Refusal(["kind"], `must be ${meant ?? listed(RBAC_KINDS, 4, "or")}`);
      });
    } else if (kind === "" && rbacShaped) this.reportFragment(site);
    else if (
      kind === "" &&
      Object.values(object).some((value) => RBAC_KINDS.includes(textOf(dig(value, "kind"))) && dig(value, "metadata"))
    ) {
      this.report(site, "invalid-object", "error", "An RBAC object is indented under a key here, so it was left out.");
    } else tally(this.ignored, kind === "" ? "not Kubernetes" : kind.slice(0, 63));
  }

  private reportFragment(site: Site): void {
    this.relevant++;
    const message = `This looks like part of an RBAC object but has no ${listed(TOP_FIELDS, 3, "or")} of its own, so it was left out.`;
    this.report(site, "invalid-object", "error", message);
  }

  private reportUnknown({ path, isNull, known }: UnknownField, object: ObjectRef, site: Site): void {
    const meant = closest(String(path.at(-1)), known);
    const effect = isNull
      ? "It is null, so kubectl apply lets it pass; kubectl create refuses it."
      : "kubectl apply refuses the object. kubectl auth reconcile drops the field, and so does this analysis.";
    const message = `${formatPath(path)} is not a field of a ${object.kind}${meant ? `; did you mean ${meant}?` : "."} ${effect}`;
    this.report(
      { ...site, place: site.place.at(...path) },
      "unknown-field",
      isNull ? "note" : "error",
      message,
      object,
    );
  }

  private refOfRaw(object: Json, kind: string): ObjectRef {
    const name = textOf(dig(object, "metadata", "name")) || "(unnamed)";
    const clusterScoped = /^(Cluster(?!ServiceVersion)|Namespace$|CustomResourceDefinition$|Template$)/.test(kind);
    const namespace = textOf(dig(object, "metadata", "namespace")) || this.defaultNamespace;
    return clusterScoped ? { kind, name } : { kind, name, namespace };
  }

  private report({ file, place }: Site, code: string, severity: Severity, message: string, object?: ObjectRef): void {
    this.problems.push({ code, severity, message, source: { file, line: place.line }, object });
  }
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

function tally(counts: Map<string, number>, kind: string): void {
  counts.set(kind, (counts.get(kind) ?? 0) + 1);
}

function objectOf(part: Exclude<Part, { resource: unknown }>): ObjectRef & Declared {
  return "rbac" in part
    ? part.rbac
    : "account" in part
      ? part.account
      : "namespace" in part
        ? part.namespace
        : part.workload;
}

function contentOf(object: ObjectRef): string {
  return JSON.stringify({ ...object, source: undefined, ruleLines: undefined });
}

/** A strategic merge patch has a `$patch` directive, or is a workload or CRD that lacks what every real one has. */
function isPatch(object: Json, isRbac: boolean): boolean {
  if ("$patch" in object) return true;
  if (isRbac)
    return [object.rules, object.subjects].some(
      (list) => Array.isArray(list) && list.some((item) => dig(item, "$patch")),
    );
  if (object.kind === "CustomResourceDefinition") return !dig(object, "spec", "names");
  const containers = dig(object, "spec", "template", "spec", "containers");
  return (
    object.kind === "Deployment" &&
    Array.isArray(containers) &&
    !containers.some((each) => dig(each, "image")) &&
    !dig(object, "spec", "selector")
  );
}
