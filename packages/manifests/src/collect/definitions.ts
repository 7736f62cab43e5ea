/**
 * Settles which definitions of an object count. Within one file or one build the later does, as with kubectl. Those of
 * different roots may go to different clusters, or be applied in either order, so they all count.
 */
import {
  append,
  type Declared,
  formatPlace,
  formatRef,
  type Gap,
  gapOf,
  isRole,
  keyOf,
  type ObjectRef,
  type Problem,
  type RbacObject,
  refOf,
  type Snapshot,
  unique,
  withVariantsBound,
} from "@rolegraph/rbac";
import { digestOf } from "../gaps.ts";
import { type OlmPart, snapshotOf, type SnapshotPart } from "../objects/snapshot-part.ts";
import { installOperators } from "./operators.ts";

/** A file, or the folder that a tool built, which is applied as one. */
export interface Origin {
  /** Its path below what the user named. It is the same on both sides of a comparison. */
  readonly root: string;
  readonly isBuild?: boolean;
  /** A hook is applied at another time than the rest of its build, so it replaces nothing for good. */
  readonly isHook?: boolean;
  /** Two releases of one folder are applied apart from each other. */
  readonly deployer?: string;
  /** Both as for a ManifestFile. */
  readonly isSpare?: boolean;
  readonly contexts?: readonly string[];
}

export interface Definition {
  readonly part: SnapshotPart;
  readonly origin: Origin;
}

type NamedPart = Exclude<SnapshotPart, { resource: unknown } | OlmPart>;

function objectOf(part: NamedPart): ObjectRef & Declared {
  if ("rbac" in part) return part.rbac;
  if ("account" in part) return part.account;
  if ("group" in part) return part.group;
  if ("memberList" in part) return part.memberList;
  if ("operatorObject" in part) return part.operatorObject;
  return "namespace" in part ? part.namespace : part.workload;
}

export function refOfPart(part: SnapshotPart): ObjectRef & Declared {
  if ("resource" in part) return { kind: "", name: part.resource.name, namespace: part.resource.group };
  if ("operatorGroup" in part) return { kind: "OperatorGroup", name: "", namespace: part.operatorGroup.namespace };
  return "operator" in part ? part.operator : objectOf(part);
}

const PLACES = new Set(["source", "ruleLines", "derivedFrom"]);

/** All of a part but where it is written. */
export function contentOf(part: SnapshotPart): string {
  return JSON.stringify(part, (key, value: unknown) =>
    PLACES.has(key) && typeof value !== "string" ? undefined : value,
  );
}

/** The weakest first. A namespace without a level admits any pod. */
const POD_SECURITY = [undefined, "privileged", "baseline", "restricted"];

/** One part that gives all that either does, for the kinds that cannot stand twice. */
function merged(later: SnapshotPart, earlier: SnapshotPart): SnapshotPart {
  if ("group" in later && "group" in earlier)
    return { group: { ...later.group, users: unique([...earlier.group.users, ...later.group.users]) } };
  if ("memberList" in later && "memberList" in earlier)
    return {
      memberList: {
        ...earlier.memberList,
        ...later.memberList,
        members: [...earlier.memberList.members, ...later.memberList.members],
      },
    };
  const strictness = (part: SnapshotPart): number =>
    "namespace" in part ? POD_SECURITY.indexOf(part.namespace.podSecurity) : 0;
  return strictness(earlier) < strictness(later) ? earlier : later;
}

/** The innermost folder of the one's path that the other's lacks, or else its file. */
function labelOf(own: Origin, other: Origin): string {
  const [parts, others] = [own.root.split(/[/\\]/), other.root.split(/[/\\]/)];
  const folder = (own.isBuild ? parts : parts.slice(0, -1)).findLast((part) => !others.includes(part));
  return own.isHook ? "hook" : (folder ?? parts.at(-1) ?? "").replaceAll("%", "_") || "other";
}

function variantOf({ part, origin }: Definition, later: Origin, taken: Set<string>): NamedPart {
  const object = refOfPart(part);
  const label = labelOf(origin, later);
  let name = `${object.name} (${label})`;
  for (let number = 2; taken.has(keyOf({ ...object, name })); number++) name = `${object.name} (${label} ${number})`;
  taken.add(keyOf({ ...object, name }));
  if ("workload" in part) return { workload: { ...part.workload, name } };
  if ("operatorObject" in part) return { operatorObject: { ...part.operatorObject, name } };
  const { rbac } = part as { rbac: RbacObject };
  return { rbac: { ...rbac, name, ...(isRole(rbac) && { variantOf: rbac.name }) } };
}

function duplicateProblem(later: SnapshotPart, earlier: SnapshotPart, effect: string): Problem {
  const [object, { source }] = [refOfPart(later), refOfPart(earlier)];
  const message = `${formatRef(object)} is also defined at ${source ? formatPlace(source) : "an earlier place"}, with other content. ${effect}`;
  return { code: "duplicate-object", severity: "warning", message, source: object.source, object: refOf(object) };
}

export interface Settled {
  readonly objects: Snapshot;
  /** The roles and bindings, in the order in which each name first came up. */
  readonly order: readonly ObjectRef[];
}

/** `asOneApply`: all roots go through one `kubectl apply`, so only the later can count. The other is then a gap. */
export function settle(definitions: readonly Definition[], asOneApply = false): Settled {
  const [kept, olm]: [Definition[], OlmPart[]] = [[], []];
  const problems: Problem[] = [];
  /** For a place in `kept`, the definitions of other roots that were there before. */
  const displaced = new Map<number, Definition[]>();
  /** Places by kind, namespace and name. Joining them into one key would cost more than all the lookups. */
  const places = new Map<string, Map<string | undefined, Map<string, number>>>();
  const put = (definition: Definition): void => {
    const { part, origin } = definition;
    const { kind, name, namespace } = refOfPart(part);
    // Not through `getOrCreate`: three closures for each object of a cluster show.
    let byNamespace = places.get(kind);
    if (!byNamespace) places.set(kind, (byNamespace = new Map<string | undefined, Map<string, number>>()));
    let byName = byNamespace.get(namespace);
    if (!byName) byNamespace.set(namespace, (byName = new Map<string, number>()));
    const place = byName.get(name) ?? kept.length;
    byName.set(name, place);
    const earlier = kept[place];
    kept[place] = definition;
    if (!earlier || "resource" in part || "account" in part || contentOf(earlier.part) === contentOf(part)) return;
    const isApart = earlier.origin.root !== origin.root || earlier.origin.deployer !== origin.deployer;
    if (isApart || earlier.origin.isHook || origin.isHook) append(displaced, place, earlier);
    else if ("rbac" in part || "workload" in part)
      problems.push(duplicateProblem(part, earlier.part, "This one replaces it."));
  };
  for (const definition of definitions) {
    const { part } = definition;
    if ("operator" in part || "operatorGroup" in part) olm.push(part);
    else put(definition);
  }
  const installed = installOperators(olm);
  const origin = { root: "OLM" };
  for (const rbac of installed.objects) put({ part: { rbac }, origin });

  const parts = kept.map(({ part }) => part);
  const gaps: Gap[] = [];
  const taken = new Set(displaced.size > 0 ? parts.map((part) => keyOf(refOfPart(part))) : []);
  for (const [place, all] of displaced) {
    const later = kept[place] as Definition;
    const others = new Map(all.map((each) => [contentOf(each.part), each]));
    others.delete(contentOf(later.part));
    for (const [content, other] of others) {
      const { source } = refOfPart(other.part);
      if (!("rbac" in other.part || "workload" in other.part || "operatorObject" in other.part))
        parts[place] = merged(parts[place] ?? later.part, other.part);
      else if (asOneApply) {
        const reason = `${formatRef(refOfPart(other.part))} is defined again in another file of the change, which replaces this one`;
        gaps.push(
          gapOf("conflict", reason, {
            source,
            hint: "Give the files of one cluster at a time.",
            digest: digestOf(content),
          }),
        );
      } else {
        const variant = variantOf(other, later.origin, taken);
        parts.push(variant);
        // A chart with the values of one of its tests is meant to differ.
        if (!(other.origin.isSpare && other.origin.deployer !== undefined))
          problems.push(
            duplicateProblem(later.part, other.part, `Both count, that one as "${refOfPart(variant).name}".`),
          );
      }
    }
  }
  return {
    objects: withVariantsBound({ ...snapshotOf(parts), gaps, problems: [...problems, ...installed.problems] }),
    order: parts.filter((part) => "rbac" in part).map(({ rbac }) => rbac),
  };
}
