/** The stored form of a snapshot, in files and in links. A released version of it must stay readable. */
import { DEFAULTS_VERSIONS } from "@rolegraph/defaults";
import { AUTHORIZERS, CLOUDS, type Snapshot } from "@rolegraph/rbac";
import * as z from "zod/mini";
import { modelSchemas } from "./model-schemas.ts";
import { formatPath } from "./objects/fields.ts";
import { operatorSchema } from "./operators/schema.ts";
import { dig } from "./text/document.ts";

const FORMAT = "rolegraph-snapshot";
const VERSION = 1;
const OBJECTS_A_PIECE = 250;

export interface SnapshotFile {
  /** What the snapshot is of, such as a context's name. */
  readonly name?: string;
  readonly takenAt?: string;
  /** Set in a slice, which holds only what one view needs: that view, in words. */
  readonly slice?: string;
  /** In a slice, the keys of all that it answers exactly as its source did. The first release's slices lack them. */
  readonly covers?: readonly string[];
  /** The Kubernetes version whose default roles lie under the objects. Absent if the snapshot stands alone. */
  readonly defaults?: string;
  readonly snapshot: Snapshot;
}

export class SnapshotError extends Error {}

export function snapshotFileSchema(): z.ZodMiniType<SnapshotFile> {
  const text = z.string();
  const [maybeText, flag] = [z.optional(text), z.optional(z.boolean())];
  const texts = z.array(text);
  const maybeTexts = z.optional(texts);
  // Checked in place: a copy would lose a key called `__proto__`.
  const labels = z.optional(
    z.custom<Record<string, string>>(
      (value) =>
        typeof value === "object" && value !== null && Object.values(value).every((each) => typeof each === "string"),
    ),
  );
  const { location, rule, requirement, subject, workload, storedGap, problem, hook } = modelSchemas();
  const declared = { hook: z.optional(hook), name: text, source: z.optional(location), derivedFrom: maybeText };
  const [cloud, authorizer] = [z.enum(CLOUDS), z.optional(z.enum(AUTHORIZERS))];
  const metadata = {
    ...declared,
    namespace: maybeText,
    labels,
    builtIn: flag,
    protected: flag,
    appliedLabels: maybeTexts,
    manager: maybeText,
    ignore: maybeTexts,
    unplaced: flag,
    authorizer,
  };
  const scoped = ({ kind, namespace }: { kind: string; namespace?: string }): boolean =>
    (namespace === undefined) === /^(Cluster|User$|Group$)/.test(kind);
  const roleKind = z.enum(["Role", "ClusterRole"]);
  const role = z.object({
    kind: roleKind,
    ...metadata,
    rules: z.array(rule),
    ruleLines: z.optional(z.array(z.number())),
    selectors: z.optional(
      z.array(z.object({ matchLabels: labels, matchExpressions: z.optional(z.array(requirement)) })),
    ),
    stored: z.optional(z.enum(["live", "exported"])),
    incomplete: flag,
    emptyRulesList: flag,
    variantOf: maybeText,
  });

  const binding = z.object({
    kind: z.enum(["RoleBinding", "ClusterRoleBinding"]),
    ...metadata,
    roleRef: z.object({ kind: roleKind, name: text, authorizer }),
    subjects: z.array(subject.check(z.refine(scoped))),
    emptySubjectsList: flag,
    unplacedAccounts: maybeTexts,
  });
  const accessPolicies = z.optional(z.array(z.object({ name: text, namespaces: maybeTexts })));
  const member = z.object({
    ...declared,
    groups: texts,
    principal: maybeText,
    accessPolicies,
    isAccessEntry: flag,
    otherNames: maybeTexts,
    otherGroups: z.optional(z.array(z.object({ name: text, replaces: maybeTexts }))),
  });
  const memberList = z.object({
    kind: z.literal("MemberList"),
    ...declared,
    members: z.array(member),
    readings: maybeTexts,
    clouds: z.optional(z.array(cloud)),
    grants: z.optional(
      z.array(z.object({ ...declared, cloud, subject, namespaces: maybeTexts, title: maybeText, isConditional: flag })),
    ),
    roles: z.optional(
      z.array(z.object({ cloud, name: text, parts: z.array(z.object({ permissions: texts, excluded: maybeTexts })) })),
    ),
    authenticationMode: maybeText,
    omissions: z.optional(z.array(z.object({ cloud, what: text }))),
  });
  const list = <Item extends z.ZodMiniType>(item: Item): z.ZodMiniDefault<z.ZodMiniArray<Item>> =>
    z._default(z.array(item), () => []);
  return z.object({
    name: maybeText,
    takenAt: maybeText,
    slice: maybeText,
    covers: maybeTexts,
    defaults: maybeText,
    snapshot: z.object({
      roles: list(role.check(z.refine(scoped))),
      bindings: list(binding.check(z.refine(scoped))),
      serviceAccounts: list(
        z.object({ kind: z.literal("ServiceAccount"), ...declared, namespace: text, unplaced: flag, noToken: flag }),
      ),
      namespaces: list(z.object({ kind: z.literal("Namespace"), ...declared, podSecurity: maybeText })),
      workloads: list(workload),
      groups: z.optional(z.array(z.object({ kind: z.literal("Group"), ...declared, users: texts }))),
      memberLists: z.optional(z.array(memberList)),
      resources: list(
        z.object({
          group: text,
          name: text,
          namespaced: z.boolean(),
          verbs: texts,
          kind: maybeText,
          shortNames: maybeTexts,
          runsPods: flag,
        }),
      ),
      operatorObjects: z.optional(
        z.array(z.object({ kind: text, ...declared, namespace: maybeText, fields: z.record(text, texts) })),
      ),
      operators: z.optional(z.array(operatorSchema())),
      gaps: list(storedGap),
      problems: list(problem),
      closed: z.optional(z.object({ patterns: texts, count: z.number() })),
      fromCluster: flag,
      kubernetesVersion: maybeText,
      viewer: z.optional(z.object({ user: maybeText, groups: texts })),
    }),
  });
}

let schema: z.ZodMiniType<SnapshotFile> | undefined;

export function isSnapshotFile(value: unknown): boolean {
  return dig(value, "format") === FORMAT;
}

/** The file's text in pieces, so that a server can do other work in between. */
export function* snapshotFilePieces({ snapshot, ...about }: SnapshotFile): Generator<string> {
  yield `${JSON.stringify({ format: FORMAT, version: VERSION, ...about }).slice(0, -1)},"snapshot":{`;
  const filled = Object.entries<unknown>({ ...snapshot }).filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value !== undefined,
  );
  for (const [index, [key, value]] of filled.entries()) {
    yield `${index > 0 ? "," : ""}"${key}":${Array.isArray(value) ? "[" : JSON.stringify(value)}`;
    if (!Array.isArray(value)) continue;
    for (let at = 0; at < value.length; at += OBJECTS_A_PIECE)
      yield (
        JSON.stringify(value.slice(at, at + OBJECTS_A_PIECE)).slice(1, -1) +
        (at + OBJECTS_A_PIECE < value.length ? "," : "]")
      );
  }
  yield "}}";
}

export function writeSnapshotFile(file: SnapshotFile): string {
  return [...snapshotFilePieces(file)].join("");
}

/** Throws a SnapshotError for anything but a whole snapshot of a known version. */
export function parseSnapshotFile(value: unknown): SnapshotFile {
  if (!isSnapshotFile(value)) throw new SnapshotError("The data is not a Rolegraph snapshot.");
  if (dig(value, "version") !== VERSION) {
    throw new SnapshotError(
      `The snapshot's format is not version ${VERSION}, the newest that this Rolegraph reads. Upgrade Rolegraph.`,
    );
  }
  const parsed = (schema ??= snapshotFileSchema()).safeParse(value);
  if (!parsed.success) {
    const path = parsed.error.issues[0]?.path.filter((key) => typeof key !== "symbol") ?? [];
    throw new SnapshotError(`The snapshot is damaged at ${formatPath(path)}. Get a fresh copy.`);
  }
  const { defaults } = parsed.data;
  if (defaults !== undefined && !DEFAULTS_VERSIONS.includes(defaults)) {
    throw new SnapshotError(
      "The snapshot builds on default roles that this Rolegraph does not have. Upgrade Rolegraph.",
    );
  }
  return parsed.data;
}
