/** Who wrote which role or binding, and when, by an audit log. */
import { AGGREGATION_CONTROLLER, dig, textAt } from "@rolegraph/manifests";
import { append, keyOf, type ObjectRef, RBAC_GROUP, unique } from "@rolegraph/rbac";
import type { AuditEvent } from "./audit-event.ts";

/** The clocks of the API server and of the machine that records may differ by this much. */
const CLOCK_SLACK_MS = 2000;

const KINDS = new Map(
  ["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"].map((kind) => [`${kind.toLowerCase()}s`, kind]),
);

/** By the object's key. Deleting a collection names no object. */
export type Writes = Map<string, { readonly time: number; readonly user: string; readonly deletes: boolean }[]>;

export function addWrite(writes: Writes, event: AuditEvent): void {
  const [verb = "", actor = ""] = [textAt(event, "verb"), textAt(event, "user", "username")];
  const kind = KINDS.get(textAt(event, "objectRef", "resource") ?? "");
  if (!kind || textAt(event, "objectRef", "apiGroup") !== RBAC_GROUP || !/^(?:create|update|patch|delete)/.test(verb))
    return;
  const isStored =
    textAt(event, "stage") !== "RequestReceived" &&
    Number(dig(event, "responseStatus", "code") ?? 200) < 300 &&
    !textAt(event, "requestURI")?.includes("dryRun=");
  if (!isStored || `${actor} ${textAt(event, "userAgent") ?? ""}`.includes(AGGREGATION_CONTROLLER)) return;
  const [as, time] = [
    textAt(event, "impersonatedUser", "username"),
    Date.parse(textAt(event, "requestReceivedTimestamp") ?? textAt(event, "stageTimestamp") ?? ""),
  ];
  const key = keyOf({
    kind,
    namespace: textAt(event, "objectRef", "namespace"),
    name: textAt(event, "objectRef", "name") ?? "",
  });
  append(writes, key, {
    time,
    user: as === undefined ? actor : `${actor} as ${as}`,
    deletes: verb.startsWith("delete"),
  });
}

/** Everyone who wrote, or deleted, the object between two records. Any of them may have made the change. */
export function writersOf(writes: Writes, object: ObjectRef, isDeleted: boolean, from: number, to: number): string[] {
  const all = [object, { ...object, name: "" }]
    .flatMap((ref) => writes.get(keyOf(ref)) ?? [])
    .filter(({ deletes }) => deletes === isDeleted);
  const within = (slack: number): string[] =>
    unique(all.filter(({ time }) => time > from - slack && time <= to + slack).map(({ user }) => user));
  return within(0).length > 0 ? within(0) : within(CLOCK_SLACK_MS);
}
