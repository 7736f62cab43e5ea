import { getOrCreate } from "./collections.ts";
import { canonicalSubject } from "./identity.ts";
import type { Subject } from "./model.ts";

/** A map by subject, in which an account and the User of its name are one. It builds no key, which a large cluster shows. */
export class SubjectMap<Value> {
  private readonly groups = new Map<string, Value>();
  private readonly users = new Map<string, Value>();
  private readonly accounts = new Map<string | undefined, Map<string, Value>>();

  get(given: Subject): Value | undefined {
    const { kind, name, namespace } = canonicalSubject(given);
    return (kind === "Group" ? this.groups : kind === "User" ? this.users : this.accounts.get(namespace))?.get(name);
  }

  set(given: Subject, value: Value): void {
    const { kind, name, namespace } = canonicalSubject(given);
    const names =
      kind === "Group"
        ? this.groups
        : kind === "User"
          ? this.users
          : getOrCreate(this.accounts, namespace, () => new Map<string, Value>());
    names.set(name, value);
  }
}
