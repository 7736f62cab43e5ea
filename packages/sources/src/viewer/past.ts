/** The past as a viewer may see it: by their present rights, since those are the only ones that can be reviewed. */
import type { SnapshotFile } from "@rolegraph/manifests";
import { HELD_RULES, isRole, type RbacObject, type Role, ruleKey } from "@rolegraph/rbac";
import type { State } from "../state.ts";
import { mayRead, type Restriction, restrictSnapshot } from "./restriction.ts";

export interface PastRestriction {
  readonly restriction: Restriction;
  /** The roles that the viewer may not read, and knows by name and rules because they hold them now. */
  readonly held: readonly Role[];
}

export function pastRestrictionOf(view: State, whole: State, restriction: Restriction): PastRestriction {
  const isNamed = ({ name, namespace, derivedFrom }: Role): boolean =>
    derivedFrom === HELD_RULES && whole.policy.role(name, namespace) !== undefined;
  return { restriction, held: view.file.snapshot.roles.filter(isNamed) };
}

/** A past version of an object as the viewer may see it. A held role keeps only the rules that it still has. */
export function shownOfPast({ restriction, held }: PastRestriction, object: RbacObject): RbacObject | undefined {
  if (mayRead(restriction, object)) return object;
  const present = held.find(
    ({ kind, name, namespace }) => kind === object.kind && name === object.name && namespace === object.namespace,
  );
  if (!present || !isRole(object)) return undefined;
  const still = new Set(present.rules.map(ruleKey));
  const rules = object.rules.filter((rule) => still.has(ruleKey(rule)));
  return { ...present, rules, ...(rules.length < object.rules.length && { incomplete: true }) };
}

export function restrictPast({ name, takenAt, snapshot }: SnapshotFile, past: PastRestriction): SnapshotFile {
  const readable = restrictSnapshot(snapshot, past.restriction);
  const held = snapshot.roles.flatMap((role) => {
    const shown = shownOfPast(past, role);
    return shown && shown !== role && isRole(shown) ? shown : [];
  });
  return { name, takenAt, snapshot: { ...readable, roles: readable.roles.concat(held) } };
}
