/**
 * Reads the plain, valid roles, bindings and accounts that make up nearly all of a large cluster, and allocates only the
 * result. It takes no object that the full readers would say a word about: those get whatever it turns down, so all
 * messages stay in one place. A property test holds both to the same result.
 */
import {
  type Binding,
  type Labels,
  type PolicyRule,
  RBAC_GROUP,
  type Role,
  type RoleKind,
  type SourceLocation,
  type Subject,
} from "@rolegraph/rbac";
import { RBAC_V1 } from "../collect/value-location.ts";
import { isRecord, Place } from "../text/document.ts";
import { markedMetadata } from "./metadata.ts";
import { dnsLabel, dnsSubdomain, labelKey, labelValueRule, type NameRule, pathSegment } from "./names.ts";
import { TIMESTAMP } from "./server-metadata.ts";
import type { SnapshotPart } from "./snapshot-part.ts";

type Json = Readonly<Record<string, unknown>>;

/** What a manifest or `kubectl get` has in its metadata. */
interface PlainMetadata {
  readonly name: string;
  readonly namespace?: string;
  readonly labels?: Labels;
  readonly annotations?: Labels;
}

/** Far below what the API server takes, even at four bytes a character. */
const MAX_ANNOTATION_CHARS = 50_000;

function isWords(value: unknown): value is readonly string[] {
  if (!Array.isArray(value) || value.length === 0) return false;
  for (const word of value) if (typeof word !== "string") return false;
  return true;
}

/** How many keys the map has. Equal to the number of known ones that are present, it rules out every other. */
function sizeOf(map: Json): number {
  let size = 0;
  // oxlint-disable-next-line no-unused-vars -- Object.keys would allocate a list for each map
  for (const _ in map) size++;
  return size;
}

function plainRule(raw: unknown): PolicyRule | undefined {
  if (!isRecord(raw)) return undefined;
  const { apiGroups, resources, resourceNames, verbs } = raw;
  if (!isWords(apiGroups) || !isWords(resources) || !isWords(verbs)) return undefined;
  const size = sizeOf(raw);
  if (size === 3) return { apiGroups, resources, verbs };
  return size === 4 && isWords(resourceNames) ? { apiGroups, resources, resourceNames, verbs } : undefined;
}

/** Names repeat from namespace to namespace, so each is checked once, and all objects share one copy of it. */
class Names {
  private readonly valid = new Map<unknown, string>();

  constructor(private readonly rule: NameRule) {}

  /** Undefined for anything but a valid name. */
  of(value: unknown): string | undefined {
    const known = this.valid.get(value);
    if (known !== undefined || typeof value !== "string" || value === "" || this.rule(value)) return known;
    this.valid.set(value, value);
    return value;
  }
}

export class PlainReader {
  private readonly namespaces = new Names(dnsLabel);
  private readonly accounts = new Names(dnsSubdomain);
  private readonly segments = new Names(pathSegment);
  private readonly labelKeys = new Names(labelKey);
  private readonly roleRefs = {
    Role: new Map<string, Binding["roleRef"]>(),
    ClusterRole: new Map<string, Binding["roleRef"]>(),
  };
  private source?: SourceLocation;

  constructor(private readonly defaultNamespace: string) {}

  read(object: Json, file: string, place: Place): SnapshotPart | undefined {
    const { apiVersion, kind, metadata } = object;
    if (!this.isPlainMetadata(metadata)) return undefined;
    const { line } = place;
    // All objects of a file of one line are in one place.
    const source =
      this.source?.line === line && this.source.file === file ? this.source : (this.source = { file, line });
    if (kind === "ServiceAccount")
      return apiVersion === "v1" && sizeOf(object) === 3 ? this.account(metadata, source) : undefined;
    if (apiVersion !== RBAC_V1) return undefined;
    const rbac =
      kind === "RoleBinding" || kind === "ClusterRoleBinding"
        ? this.binding(kind, object, metadata, source)
        : kind === "Role" || kind === "ClusterRole"
          ? this.role(kind, object, metadata, source, place)
          : undefined;
    return rbac && { rbac };
  }

  private isPlainMetadata(metadata: unknown): metadata is PlainMetadata {
    if (!isRecord(metadata)) return false;
    for (const key in metadata) if (!this.isPlainField(key, metadata[key])) return false;
    return metadata.name !== undefined;
  }

  private isPlainField(key: string, value: unknown): boolean {
    switch (key) {
      case "name":
        return this.segments.of(value) !== undefined;
      case "namespace":
        return this.namespaces.of(value) !== undefined;
      case "uid":
      case "resourceVersion":
        return typeof value === "string";
      case "creationTimestamp":
        return typeof value === "string" && TIMESTAMP.test(value);
      case "labels":
        return this.isPlainMap(value, (text) => !labelValueRule(text));
      case "annotations": {
        let chars = 0;
        return this.isPlainMap(value, (text, name) => (chars += name.length + text.length) < MAX_ANNOTATION_CHARS);
      }
      default:
        return false;
    }
  }

  private isPlainMap(map: unknown, isValue: (text: string, key: string) => boolean): boolean {
    if (!isRecord(map)) return false;
    for (const key in map) {
      const value = map[key];
      if (typeof value !== "string" || this.labelKeys.of(key) === undefined || !isValue(value, key)) return false;
    }
    return sizeOf(map) > 0;
  }

  private namespaceIn({ namespace }: PlainMetadata): string {
    return namespace === undefined ? this.defaultNamespace : (this.namespaces.of(namespace) ?? namespace);
  }

  private account(metadata: PlainMetadata, source: SourceLocation): SnapshotPart | undefined {
    const name = this.accounts.of(metadata.name);
    if (name === undefined) return undefined;
    return {
      account: {
        kind: "ServiceAccount",
        name,
        namespace: this.namespaceIn(metadata),
        unplaced: metadata.namespace === undefined || undefined,
        source,
      },
    };
  }

  private role(
    kind: RoleKind,
    object: Json,
    metadata: PlainMetadata,
    source: SourceLocation,
    place: Place,
  ): Role | undefined {
    const { rules: raw } = object;
    if (!Array.isArray(raw) || raw.length === 0 || sizeOf(object) !== 4) return undefined;
    const rules = raw.map(plainRule);
    if (!rules.every((rule) => rule !== undefined)) return undefined;
    const list = place.child("rules");
    const ruleLines = rules.map((_, index) => (list === place ? source.line : list.child(index).line));
    const { name, labels, annotations } = metadata;
    const namespace = kind === "Role" ? this.namespaceIn(metadata) : undefined;
    if (!labels && !annotations) return { kind, name, namespace, source, manager: undefined, rules, ruleLines };
    return Object.assign({ kind }, markedMetadata({ name, namespace, source }, labels, annotations), {
      rules,
      ruleLines,
    });
  }

  private binding(
    kind: Binding["kind"],
    object: Json,
    metadata: PlainMetadata,
    source: SourceLocation,
  ): Binding | undefined {
    const namespace = kind === "RoleBinding" ? this.namespaceIn(metadata) : undefined;
    const roleRef = this.roleRef(object.roleRef);
    const { subjects: raw } = object;
    if (!roleRef || (roleRef.kind === "Role" && namespace === undefined)) return undefined;
    if (!Array.isArray(raw) || raw.length === 0 || sizeOf(object) !== 5) return undefined;
    const subjects = raw.map((subject) => this.subject(subject, namespace));
    if (!subjects.every((subject) => subject !== undefined)) return undefined;
    const { name, labels, annotations } = metadata;
    if (!labels && !annotations) return { kind, name, namespace, source, manager: undefined, roleRef, subjects };
    return Object.assign({ kind }, markedMetadata({ name, namespace, source }, labels, annotations), {
      roleRef,
      subjects,
    });
  }

  private roleRef(raw: unknown): Binding["roleRef"] | undefined {
    if (!isRecord(raw) || sizeOf(raw) !== (raw.apiGroup === RBAC_GROUP ? 3 : 2)) return undefined;
    const { kind } = raw;
    const name = this.segments.of(raw.name);
    if (name === undefined || (kind !== "Role" && kind !== "ClusterRole")) return undefined;
    let roleRef = this.roleRefs[kind].get(name);
    if (!roleRef) this.roleRefs[kind].set(name, (roleRef = { kind, name }));
    return roleRef;
  }

  private subject(raw: unknown, bindingNamespace: string | undefined): Subject | undefined {
    if (!isRecord(raw)) return undefined;
    const { kind, name: given, namespace: own, apiGroup } = raw;
    if (kind === "User" || kind === "Group")
      return typeof given === "string" && given !== "" && sizeOf(raw) === (apiGroup === RBAC_GROUP ? 3 : 2)
        ? { kind, name: given }
        : undefined;
    const name = this.accounts.of(given);
    const namespace = own === undefined ? bindingNamespace : this.namespaces.of(own);
    const isPlain =
      kind === "ServiceAccount" &&
      name !== undefined &&
      namespace !== undefined &&
      sizeOf(raw) === (own === undefined ? 2 : 3);
    return isPlain ? { kind, name, namespace } : undefined;
  }
}
