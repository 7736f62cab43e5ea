import { hookOf, withHook } from "./objects/hook.ts";
import {
  keyOf,
  type Labels,
  type ObjectRef,
  type OperatorDescription,
  RBAC_GROUP,
  type SourceLocation,
} from "@rolegraph/rbac";
import { type Inventory, NOT_KUBERNETES } from "./collect/inventory.ts";
import { asJsonPatch, asKustomization, asMergePatch } from "./collect/kustomize.ts";
import { asBareRules, asMisplacedRbac, asMistypedRbac } from "./collect/misplaced-rbac.ts";
import type { ObjectGaps } from "./collect/object-gaps.ts";
import { needsParameters, refused, removedVersion, unknownField } from "./collect/object-problems.ts";
import {
  type Json,
  type ObjectType,
  refOfRaw,
  textOf,
  typeOf,
  type ValueLocation,
  within,
} from "./collect/value-location.ts";
import { LIMITS, nestsTooDeeply } from "./limits.ts";
import { AccessEntries } from "./members/eks.ts";
import { isAwsAuth, readAwsAuth } from "./objects/aws-auth.ts";
import { Fields, InvalidField } from "./objects/fields.ts";
import { RBAC_KINDS, readerOf } from "./objects/kinds.ts";
import type { ObjectReader, ReadContext } from "./objects/object-reader.ts";
import { instantiate } from "./objects/openshift-template.ts";
import { ReadLocation } from "./objects/private-metadata.ts";
import type { SnapshotPart } from "./objects/snapshot-part.ts";
import { operatorObjectOf } from "./operators/objects.ts";
import { isTerraformOutput, type PlanSide, readTerraformOutput, TERRAFORM_PLAN } from "./terraform/plan.ts";
import { isRecord, placeAtLines, textAt } from "./text/document.ts";
import { NotInPieces } from "./text/json-list.ts";

const RBAC_VERSIONS = ["v1", "v1beta1", "v1alpha1"];

/** Walks documents, lists and templates, and hands each object to the reader of its kind. */
export class Collector {
  /** Grows whenever a value turns out to be of a kind that is read. */
  relevant = 0;
  private readonly validNames: ReadContext["validNames"] = new Map();
  private lastSource?: SourceLocation;

  constructor(
    private readonly inventory: Inventory,
    private readonly objectGaps: ObjectGaps,
    private readonly givenNamespace: string | undefined,
    private readonly planSide: PlanSide = "after",
    private readonly operators?: readonly OperatorDescription[],
  ) {}

  add(value: unknown, site: ValueLocation): void {
    if (Array.isArray(value)) {
      const complaint = asJsonPatch(value) ?? asBareRules(value);
      if (complaint) this.inventory.report(site, complaint);
      else this.addItems(value, { ...site, implied: undefined });
    } else if (isRecord(value) && !this.read(value, site)) this.addOther(value, site);
  }

  private addItems(items: readonly unknown[], list: ValueLocation): void {
    const { file, place, via, implied, template } = list;
    items.forEach((item, index) => {
      const site = { file, place: place.child(index), via, implied, template };
      const before = this.inventory.problems.length;
      const isRead = isRecord(item) && this.read(item, site);
      // Readers follow fixed paths, so depth does no harm in a valid object. The List and its items are two of the levels.
      const isValid = isRead && this.inventory.problems.length === before;
      if (list.isPiece && !isValid && nestsTooDeeply(item, LIMITS.nesting - 2)) throw new NotInPieces();
      if (!isRead) this.add(item, site);
    });
  }

  /** False if no reader takes the object's kind. */
  private read(object: Json, site: ValueLocation): boolean {
    const type = typeOf(object, site);
    const { apiVersion, group, kind } = type;
    // Without this, a group that lost its "/v1" would pass for a version of the core group.
    if (group === "" && apiVersion !== "v1") return false;
    const reader = readerOf(group, kind) ?? (isAwsAuth(object, kind) ? readAwsAuth : undefined);
    if (!reader) return false;
    this.relevant++;
    try {
      this.readWith(reader, object, type, site);
    } catch (error) {
      this.refuse(error, object, kind, site);
    }
    this.objectGaps.addRead(object, type, site);
    if (group !== RBAC_GROUP) this.addOperatorObject(object, type, site);
    return true;
  }

  private addOperatorObject(object: Json, type: ObjectType, site: ValueLocation): void {
    if (!type.group.includes(".")) return;
    const operatorObject = operatorObjectOf(
      object,
      type,
      this.operators,
      this.givenNamespace ?? "default",
      this.sourceOf(site),
    );
    if (operatorObject) this.inventory.keep({ operatorObject }, false);
  }

  private readWith(reader: ObjectReader, object: Json, type: ObjectType, site: ValueLocation): void {
    const { group, version, kind } = type;
    const { inventory, givenNamespace, validNames } = this;
    const [defaultNamespace, isNamespaceOpen] = [givenNamespace ?? "default", givenNamespace === undefined];
    const { template } = site;
    if (group === RBAC_GROUP && !RBAC_VERSIONS.includes(version))
      throw new InvalidField(["apiVersion"], `must be ${RBAC_GROUP}/v1`);
    if (template) demandParameters(template.unset, RBAC_KINDS.includes(kind) ? object : this.refOf(object, kind));

    const fields = new Fields(object);
    const source = this.sourceOf(site);
    let parts: SnapshotPart[];
    try {
      parts = reader(fields, {
        kind,
        version,
        defaultNamespace,
        isNamespaceOpen,
        live: false,
        validNames,
        source,
        place: site.place,
        operators: this.operators,
      });
    } catch (error) {
      if (this.reportPatchOrUnknown(fields, type, site)) return;
      throw error;
    }
    // In a role or binding, a patch's directive is an unknown field.
    if ((group !== RBAC_GROUP || fields.unknown.length > 0) && this.reportPatchOrUnknown(fields, type, site)) return;
    if (template) demandParameters(template.unset, parts);
    const annotations = (object.metadata as { annotations?: Labels } | undefined)?.annotations;
    const hook = hookOf(annotations ?? undefined);
    // The API server makes up the end of such a name, so the object replaces none, and none replaces it.
    const isGenerated = !textAt(object, "metadata", "name");
    for (const part of parts)
      inventory.keep(
        template && "rbac" in part ? { rbac: { ...part.rbac, derivedFrom: template.name } } : withHook(part, hook),
        hook !== undefined || isGenerated,
      );
    inventory.count("read", kind);
    if (annotations && (kind === "Role" || kind === "ClusterRole"))
      inventory.annotations.set(keyOf(this.refOf(object, kind)), annotations);
    const removed = removedVersion(type, site);
    if (removed) inventory.report(within(site, ["apiVersion"]), { ...removed, object: this.refOf(object, kind) });
  }

  /** Reports that the object is a patch, and is then true; or else its unknown fields, which often are why it is refused. */
  private reportPatchOrUnknown({ raw, unknown }: Fields, type: ObjectType, site: ValueLocation): boolean {
    const patch = asMergePatch(raw, type);
    if (patch) this.inventory.report(site, patch);
    else
      for (const field of unknown)
        this.inventory.report(within(site, field.path), unknownField(field, this.refOf(raw, type.kind)));
    return patch !== undefined;
  }

  /** All objects of a file of one line share one place. */
  private sourceOf({ file, place: { line }, via }: ValueLocation): SourceLocation {
    const last = this.lastSource;
    if (last?.line === line && last.file === file && last.via === via) return last;
    return (this.lastSource = new ReadLocation(file, line, via));
  }

  private addTemplate(template: Json, site: ValueLocation): void {
    const { name } = this.refOf(template, "Template");
    instantiate(new Fields(template)).forEach(({ object, unset }, index) => {
      const place = site.place.at("objects", index);
      this.add(object, {
        file: site.file,
        place,
        via: site.via,
        template: { name: `Template ${name}`, unset },
      });
    });
  }

  private addTerraform(output: Json, site: ValueLocation): void {
    const { isPlan, resources } = readTerraformOutput(output, this.planSide);
    this.relevant++;
    this.inventory.count("ignored", isPlan ? TERRAFORM_PLAN : "Terraform state");
    const entries = new AccessEntries();
    for (const { address, path, objects, gap, deleted, access } of resources) {
      const own = { file: site.file, place: site.place.at(...path), via: { name: address } };
      // No part of an object has a place of its own.
      for (const object of objects) this.add(object, { ...own, place: placeAtLines(() => ({ line: own.place.line })) });
      if (gap) this.objectGaps.addFound(gap, own);
      if (access) entries.add(access, this.sourceOf(own));
      for (const object of deleted) this.inventory.deletions.push(this.refOf(object, textOf(object.kind)));
    }
    const list = entries.list();
    if (list)
      this.inventory.keep({ memberList: { kind: "MemberList", name: "Terraform's access entries", ...list } }, false);
  }

  private addOther(object: Json, site: ValueLocation): void {
    const type = typeOf(object, site);
    const { apiVersion, group, kind } = type;
    if ((kind === "" || kind.endsWith("List")) && (Array.isArray(object.items) || object.items === null)) {
      const implied = { apiVersion, kind: kind.slice(0, -"List".length) };
      return this.addItems((object.items ?? []) as unknown[], { ...within(site, ["items"]), implied });
    }
    if (kind === "" && isTerraformOutput(object)) return this.addTerraform(object, site);
    if (kind === "Template" && (group === "template.openshift.io" || apiVersion === "v1") && !site.template) {
      this.relevant++;
      try {
        return this.addTemplate(object, site);
      } catch (error) {
        return this.refuse(error, object, kind, site);
      }
    }
    const mistyped = asMistypedRbac(type);
    if (mistyped) {
      this.relevant++;
      this.objectGaps.addRead(object, { ...type, kind: mistyped.kind }, site);
      return this.refuse(mistyped.refusal, object, mistyped.kind, site);
    }
    const complaint = asKustomization(type, site.file) ?? asMisplacedRbac(object, type);
    if (complaint) return this.inventory.report(site, complaint);
    this.inventory.count("ignored", kind.slice(0, 63) || NOT_KUBERNETES);
    this.objectGaps.addOther(object, type, site);
    this.addOperatorObject(object, type, site);
  }

  private refuse(error: unknown, object: Json, kind: string, site: ValueLocation): void {
    if (!(error instanceof InvalidField)) throw error;
    this.inventory.report(within(site, error.path), refused(error, this.refOf(object, kind)));
  }

  private refOf(object: Json, kind: string): ObjectRef {
    return refOfRaw(object, kind, this.givenNamespace ?? "default");
  }
}

/** An unset parameter in a part that is not read, such as a generated password, does no harm. */
function demandParameters(unset: readonly string[], used: unknown): void {
  const names = unset.filter((name) => JSON.stringify(used).includes(`{${name}}`));
  if (names.length > 0) throw needsParameters(names);
}
