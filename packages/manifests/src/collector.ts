import { isRole, keyOf, type Labels, type ObjectRef, RBAC_GROUP } from "@rolegraph/rbac";
import type { Inventory } from "./collect/inventory.ts";
import { asJsonPatch, asKustomization, asMergePatch } from "./collect/kustomize.ts";
import { asBareRules, asMisplacedRbac, asMistypedRbac } from "./collect/misplaced-rbac.ts";
import { needsParameters, refused, removedVersion, unknownField } from "./collect/object-problems.ts";
import { type Json, type ObjectType, refOfRaw, typeOf, type ValueLocation, within } from "./collect/value-location.ts";
import { LIMITS, nestsTooDeeply } from "./limits.ts";
import { isAwsAuth, readAwsAuth } from "./objects/aws-auth.ts";
import { Fields, InvalidField } from "./objects/fields.ts";
import { RBAC_KINDS, readerOf } from "./objects/kinds.ts";
import type { ObjectReader } from "./objects/object-reader.ts";
import { instantiate } from "./objects/openshift-template.ts";
import { PlainReader } from "./objects/plain.ts";
import type { SnapshotPart } from "./objects/snapshot-part.ts";
import { isRecord, type FieldPath } from "./text/document.ts";
import { NotInPieces } from "./text/json-list.ts";

/** Walks documents, lists and templates, and hands each object to the reader of its kind. */
export class Collector {
  /** Grows whenever a value turns out to be of a kind that is read. */
  relevant = 0;
  private readonly plain: PlainReader;

  constructor(
    private readonly inventory: Inventory,
    private readonly defaultNamespace: string,
  ) {
    this.plain = new PlainReader(defaultNamespace);
  }

  add(value: unknown, site: ValueLocation): void {
    if (Array.isArray(value)) {
      const complaint = asJsonPatch(value) ?? asBareRules(value);
      if (complaint) this.inventory.report(site, complaint);
      else this.addItems(value, { ...site, implied: undefined });
    } else if (isRecord(value) && !this.addPlain(value, site)) this.addObject(value, site);
  }

  private addItems(items: readonly unknown[], list: ValueLocation): void {
    const { file, place, implied, template } = list;
    items.forEach((item, index) => {
      const site = { file, place: place.child(index), implied, template };
      if (isRecord(item) && this.addPlain(item, site)) return;
      // The List and its items are two of the levels.
      if (list.isPiece && nestsTooDeeply(item, LIMITS.nesting - 2)) throw new NotInPieces();
      if (isRecord(item)) this.addObject(item, site);
      else this.add(item, site);
    });
  }

  private addPlain(object: Json, site: ValueLocation): boolean {
    const part = site.template ? undefined : this.plain.read(object, site.file, site.place);
    if (!part) return false;
    this.relevant++;
    this.inventory.keep(part, site);
    this.inventory.count("read", object.kind as string);
    if ("rbac" in part && isRole(part.rbac)) this.keepAnnotations(object, part.rbac);
    return true;
  }

  private keepAnnotations(role: Json, ref: ObjectRef): void {
    const { annotations } = role.metadata as Json;
    if (annotations) this.inventory.annotations.set(keyOf(ref), annotations as Labels);
  }

  private addObject(object: Json, site: ValueLocation): void {
    const type = typeOf(object, site);
    const { apiVersion, group, kind } = type;
    // Without this, a group that lost its "/v1" would pass for a version of the core group.
    const reader =
      group !== "" || apiVersion === "v1"
        ? (readerOf(group, kind) ?? (isAwsAuth(object, kind) ? readAwsAuth : undefined))
        : undefined;
    const isTemplate = kind === "Template" && (group === "template.openshift.io" || apiVersion === "v1");

    if ((kind === "" || kind.endsWith("List")) && (Array.isArray(object.items) || object.items === null)) {
      const implied = { apiVersion, kind: kind.slice(0, -"List".length) };
      this.addItems((object.items ?? []) as unknown[], { ...within(site, ["items"]), implied });
    } else if (isTemplate && !site.template) {
      this.guard(object, kind, site, (ref) => this.addTemplate(object, ref, site));
    } else if (reader) {
      this.guard(object, kind, site, (ref) => this.read(reader, object, type, ref, site));
    } else this.addOther(object, type, site);
  }

  private addTemplate(template: Json, { name }: ObjectRef, site: ValueLocation): void {
    instantiate(new Fields(template)).forEach(({ object, unset }, index) => {
      const place = site.place.at("objects", index);
      this.add(object, {
        file: site.file,
        place,

        template: { name: `Template ${name}`, unset },
      });
    });
  }

  private read(reader: ObjectReader, object: Json, type: ObjectType, ref: ObjectRef, site: ValueLocation): void {
    const { group, version, kind } = type;
    if (group === RBAC_GROUP && !["v1", "v1beta1", "v1alpha1"].includes(version)) {
      throw new InvalidField(["apiVersion"], `must be ${RBAC_GROUP}/v1`);
    }
    // An unset parameter in a part that is not read, such as a generated password, does no harm.
    const demandParameters = (used: unknown): void => {
      const names = site.template?.unset.filter((name) => JSON.stringify(used).includes(`{${name}}`));
      if (names?.length) throw needsParameters(names);
    };
    demandParameters(RBAC_KINDS.includes(kind) ? object : ref);
    const patch = asMergePatch(object, type);
    if (patch) return this.inventory.report(site, patch);

    const fields = new Fields(object);
    const sourceAt = (path: FieldPath) => ({ file: site.file, line: site.place.at(...path).line });
    let parts: SnapshotPart[];
    try {
      parts = reader(fields, { kind, version, defaultNamespace: this.defaultNamespace, live: false, sourceAt });
    } finally {
      // A misspelt field is often the reason for a refusal, so it is reported either way.
      for (const field of fields.unknown) this.inventory.report(within(site, field.path), unknownField(field, ref));
    }
    demandParameters(parts);
    const derivedFrom = site.template?.name;
    for (const part of parts) {
      this.inventory.keep(derivedFrom && "rbac" in part ? { rbac: { ...part.rbac, derivedFrom } } : part, site);
    }
    this.inventory.count("read", kind);
    if (kind.endsWith("Role")) this.keepAnnotations(object, ref);
    const removed = removedVersion(type, site, ref);
    if (removed) this.inventory.report(within(site, ["apiVersion"]), removed);
  }

  private addOther(object: Json, type: ObjectType, site: ValueLocation): void {
    const mistyped = asMistypedRbac(type);
    if (mistyped) {
      return this.guard(object, mistyped.kind, site, () => {
        throw mistyped.refusal;
      });
    }
    const complaint = asKustomization(type, site.file) ?? asMisplacedRbac(object, type);
    if (complaint) this.inventory.report(site, complaint);
    else this.inventory.count("ignored", type.kind.slice(0, 63) || "not Kubernetes");
  }

  private guard(object: Json, kind: string, site: ValueLocation, work: (ref: ObjectRef) => void): void {
    this.relevant++;
    const ref = refOfRaw(object, kind, this.defaultNamespace);
    try {
      work(ref);
    } catch (error) {
      if (!(error instanceof InvalidField)) throw error;
      this.inventory.report(within(site, error.path), refused(error, ref));
    }
  }
}
