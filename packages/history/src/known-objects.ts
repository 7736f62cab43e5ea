/** The roles and bindings of one timeline as far as they are known, record after record. */
import {
  type Binding,
  type Gap,
  getOrCreate,
  hidesIn,
  isRole,
  keyOf,
  type RbacObject,
  type Role,
  type Snapshot,
  unique,
} from "@rolegraph/rbac";

/** One object before and after a record. */
export interface ObjectChange {
  readonly before: RbacObject | undefined;
  readonly after: RbacObject | undefined;
}

function isHiddenBy(gaps: readonly Gap[], { kind, namespace }: RbacObject): boolean {
  return gaps.some((gap) => gap.resource === `${kind.toLowerCase()}s` && hidesIn(gap, namespace));
}

export class KnownObjects {
  /** By namespace and key. What cannot be read stays as it was last seen: it is unknown, not deleted. */
  private readonly known = new Map<string | undefined, Map<string, RbacObject>>();
  /** The keys of those, and the objects. */
  private readonly unseen = new Map<string, RbacObject>();
  /** What no record so far could read. Once it can be read, it is not new. */
  private neverRead: readonly Gap[] | undefined;

  /** What a record changes. The changes count only once they are passed to `apply`. */
  changesBy(added: readonly RbacObject[], removed: readonly RbacObject[], gaps: readonly Gap[]): ObjectChange[] {
    const changes = new Map<string, ObjectChange>();
    for (const before of [...removed, ...this.unseen.values()]) {
      if (isHiddenBy(gaps, before)) this.unseen.set(keyOf(before), before);
      else changes.set(keyOf(before), { before, after: undefined });
    }
    for (const after of added) {
      const before = this.known.get(after.namespace)?.get(keyOf(after));
      if (before || (this.neverRead && !isHiddenBy(this.neverRead, after)))
        changes.set(keyOf(after), { before, after });
      else this.apply([{ before, after }]);
    }
    for (const key of changes.keys()) this.unseen.delete(key);
    this.neverRead = (this.neverRead ?? gaps).flatMap((gap) => {
      const still = gaps.find(({ resource }) => resource === gap.resource);
      return still ? { ...gap, readIn: unique([...(gap.readIn ?? []), ...(still.readIn ?? [])]) } : [];
    });
    return [...changes.values()].filter(
      ({ before, after }) => !before || !after || JSON.stringify(before) !== JSON.stringify(after),
    );
  }

  apply(changes: readonly ObjectChange[]): void {
    for (const { before, after } of changes) {
      if (after) getOrCreate(this.known, after.namespace, () => new Map<string, RbacObject>()).set(keyOf(after), after);
      else if (before) this.known.get(before.namespace)?.delete(keyOf(before));
    }
  }

  /** The cluster-scoped objects, and those of `namespaces` or else of all. */
  objectsIn(namespaces: readonly string[] | undefined): Pick<Snapshot, "roles" | "bindings"> {
    const [roles, bindings]: [Role[], Binding[]] = [[], []];
    for (const scope of namespaces ? [undefined, ...namespaces] : this.known.keys()) {
      for (const object of this.known.get(scope)?.values() ?? []) {
        if (isRole(object)) roles.push(object);
        else bindings.push(object);
      }
    }
    return { roles, bindings };
  }
}
