/** Makes edits in a policy, and says what they do to each object. */
import { manifestOf, type Operation } from "@rolegraph/manifests";
import {
  type Binding,
  canonicalSubject,
  compact,
  getOrCreate,
  groupBy,
  keyOf,
  memoize,
  namespacesIn,
  type ObjectRef,
  plainRulesOf,
  Policy,
  type RbacObject,
  refOf,
  type Role,
  type Snapshot,
  type SourceLocation,
  type Subject,
  unfreezeAggregates,
  unique,
  userNameOf,
} from "@rolegraph/rbac";
import { isEditable } from "../denials/diagnosis.ts";
import type { PlannedEdit, Unwanted } from "./edit.ts";
import { narrowed } from "./narrow.ts";

export const POD_SECURITY = "pod-security.kubernetes.io/enforce";
const LEVEL = "baseline";

export interface Edited {
  readonly policy: Policy;
  readonly operations: readonly Operation[];
  /** The object before the edits. A role that they made stands for the one that it is a copy of. */
  originalOf<Item extends RbacObject>(object: Item): Item;
  /** Each moved account as it was before, by its new key. */
  readonly moved: ReadonlyMap<string, Subject>;
}

type Of<Kind> = Extract<PlannedEdit, { kind: Kind }>;
const located = (object: ObjectRef & { source?: SourceLocation }): Operation["object"] => ({
  ...refOf(object),
  source: object.source,
});
const unfrozen = memoize(({ snapshot }: Policy) => unfreezeAggregates(snapshot).roles);

function freeName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let copy = 2; isTaken(name); copy++) name = `${wanted}-${copy}`;
  return name;
}

/** One namespace for each account, so that none can reach another. */
export function newHomeOf(policy: Policy, { name, namespace = "" }: Subject): string {
  const wanted = `${namespace}-${name}`
    .replace(/[^a-z\d-]/g, "-")
    .slice(0, 58)
    .replace(/-+$/, "");
  return freeName(wanted, (each) => namespacesIn(policy).has(each));
}

/** Whether the role can be edited itself without anyone else losing by it. */
export function isOnlyFor(policy: Policy, role: Role): boolean {
  return (
    isEditable(role) &&
    !role.selectors &&
    !role.variantOf &&
    policy.bindingsTo(role).length === 1 &&
    (role.kind === "Role" || policy.graph.fedBy(role).length === 0)
  );
}

class Editor {
  readonly operations: Operation[] = [];
  readonly originals = new Map<RbacObject, RbacObject>();
  readonly moved = new Map<string, Subject>();
  /** Undefined for an object that is deleted. */
  private readonly replaced = new Map<object, object | undefined>();
  private readonly added: { [List in "roles" | "namespaces" | "serviceAccounts"]: Snapshot[List][number][] } = {
    roles: [],
    namespaces: [],
    serviceAccounts: [],
  };
  private readonly homes = new Map<string, string>();
  private readonly copies = new Map<string, Role | undefined>();
  private readonly names = new Set<string>();
  private readonly namespaces;

  constructor(private readonly policy: Policy) {
    this.namespaces = new Map(policy.snapshot.namespaces.map((each) => [each.name, each]));
  }

  get snapshot(): Snapshot {
    const { snapshot } = this.policy;
    const edited = <Item extends object>(
      list: readonly Item[],
      added: readonly Item[] = [],
      under = list,
    ): readonly Item[] =>
      added.length === 0 && !list.some((each) => this.replaced.has(each))
        ? list
        : list
            .flatMap((each, at) =>
              this.replaced.has(each) ? ((this.replaced.get(each) as Item | undefined) ?? []) : (under[at] ?? each),
            )
            .concat(added);
    return {
      ...snapshot,
      roles: edited(snapshot.roles, this.added.roles, unfrozen(this.policy)),
      bindings: edited(snapshot.bindings),
      namespaces: edited(snapshot.namespaces, this.added.namespaces),
      serviceAccounts: edited(snapshot.serviceAccounts, this.added.serviceAccounts),
      workloads: edited(snapshot.workloads),
    };
  }

  enforce({ namespace: name, beside }: Of<"pod-security">): void {
    const known = this.namespaces.get(name);
    if (!known) return this.createNamespace(name, beside.source, LEVEL);
    this.replaced.set(known, { ...known, podSecurity: LEVEL });
    this.operations.push({
      op: "label",
      object: located(known),
      key: POD_SECURITY,
      value: LEVEL,
      earlier: known.podSecurity,
    });
  }

  setFlag({ installation: { workload, description }, setting: { flag, value } }: Of<"operator-flag">): void {
    if (!workload) return;
    const now = this.current(workload);
    const operators = now.operators?.map((each) =>
      each.name === description.name ? { ...each, flags: { ...each.flags, [flag]: value } } : each,
    );
    const container = operators?.find(({ name }) => name === description.name)?.container ?? 0;
    this.replaced.set(workload, { ...now, operators });
    this.operations.push({ op: "flag", object: located(workload), operator: description.name, container, flag, value });
  }

  unlabel({ feeder, labels: keys }: Of<"feeder-label">): void {
    const now = this.current(feeder);
    const all = Object.entries(now.labels ?? {});
    this.replace(feeder, { ...now, labels: Object.fromEntries(all.filter(([key]) => !keys.includes(key))) });
    for (const [key, earlier] of all)
      if (keys.includes(key)) this.operations.push({ op: "label", object: located(feeder), key, earlier });
  }

  move({ account }: Of<"move-account">): void {
    const { serviceAccounts, workloads } = this.policy.snapshot;
    const namespace = freeName(newHomeOf(this.policy, account), (each) => [...this.homes.values()].includes(each));
    const own = [
      ...serviceAccounts.filter((each) => keyOf(each) === keyOf(account)),
      ...workloads.filter((each) => each.namespace === account.namespace && each.serviceAccount === account.name),
    ];
    const source = [...(this.policy.bindingsOf(account)?.values() ?? [])][0]?.[0]?.binding.source;
    this.createNamespace(namespace, own[0]?.source ?? source);
    for (const each of own) {
      this.replaced.set(each, { ...this.current(each), namespace });
      this.operations.push({ op: "move", object: located(each), namespace });
    }
    const moved = { kind: "ServiceAccount", name: account.name, namespace } as const;
    if (own[0]?.kind !== "ServiceAccount") {
      this.added.serviceAccounts.push(moved);
      this.operations.push({
        op: "create",
        object: { ...moved, source },
        manifest: { apiVersion: "v1", kind: moved.kind, metadata: { name: moved.name, namespace } },
      });
    }
    this.homes.set(userNameOf(account), namespace);
    this.moved.set(keyOf(moved), account);
  }

  /** After all moves. */
  rewrite(binding: Binding, edits: readonly PlannedEdit[]): void {
    const leaving = new Set(edits.flatMap((each) => ("subject" in each ? keyOf(canonicalSubject(each.subject)) : [])));
    const [object, changes]: [Operation["object"], Operation[]] = [located(binding), []];
    const subjects = binding.subjects.flatMap((subject, index) => {
      const [leaves, namespace] = [
        leaving.has(keyOf(canonicalSubject(subject))),
        subject.kind === "ServiceAccount" ? this.homes.get(userNameOf(subject)) : undefined,
      ];
      if (leaves || namespace !== undefined)
        changes.unshift({ op: "subject", object, index, subject, namespace: leaves ? undefined : namespace });
      return leaves ? [] : namespace === undefined ? subject : { ...subject, namespace };
    });
    const unwanted = edits.flatMap((each) => (each.kind === "narrow" ? each.unwanted : []));
    const own = this.policy.roleOf(binding);
    const role = own && unwanted.length > 0 && subjects.length > 0 ? this.narrow(own, binding, unwanted) : own;
    if (subjects.length === 0 || (own && !role)) {
      this.replaced.set(binding, undefined);
      this.operations.push({ op: "delete", object, earlier: manifestOf(binding) });
      return;
    }
    this.operations.push(...changes);
    if (!role || role.name === binding.roleRef.name) return this.replace(binding, { ...binding, subjects });
    const name = freeName(
      `${binding.name}-limited`,
      (each) => this.policy.binding({ ...binding, name: each }) !== undefined,
    );
    const rebound = { ...binding, name, subjects, roleRef: { kind: role.kind, name: role.name } };
    this.replace(binding, rebound);
    this.operations.push({
      op: "rebind",
      object,
      name,
      role: role.name,
      earlier: manifestOf(binding),
      manifest: manifestOf(rebound),
    });
  }

  /** Undefined if nothing would be left. */
  private narrow(role: Role, binding: Binding, unwanted: readonly Unwanted[]): Role | undefined {
    const { policy } = this;
    if (isOnlyFor(policy, role)) {
      const lists = role.rules.map((rule) => narrowed(policy.catalog, rule, unwanted));
      if (lists.every(({ length }) => length === 0)) return undefined;
      this.replace(role, { ...role, rules: lists.flat(), ruleLines: undefined });
      for (const [index, earlier] of [...role.rules.entries()].reverse())
        if (lists[index]?.[0] !== earlier)
          this.operations.push({ op: "rule", object: located(role), index, earlier, rules: lists[index] ?? [] });
      return role;
    }
    // Two overlays, or two clusters' folders, must not depend on a role that only one of them gets.
    const key = [keyOf(role), binding.source?.via?.name, ...unique(unwanted.map(({ id }) => id)).sort()].join("\n");
    return getOrCreate(this.copies, key, () => {
      // In one namespace, admin is all that is left of a role that allows everything.
      const isEverything = binding.namespace !== undefined && role.builtIn && role.name === "cluster-admin";
      const base = (isEverything ? policy.role("admin") : undefined) ?? role;
      const rules = compact(plainRulesOf(policy, base).flatMap((rule) => narrowed(policy.catalog, rule, unwanted)));
      if (rules.length === 0) return undefined;
      const { kind, namespace } = base;
      const name = freeName(
        `${base.name}-limited`,
        (each) => this.names.has(each) || policy.role(each, namespace) !== undefined,
      );
      const copy: Role = { kind, name, namespace, rules };
      this.names.add(name);
      this.added.roles.push(copy);
      this.originals.set(copy, role);
      this.operations.push({
        op: "create",
        object: { ...refOf(copy), source: binding.source },
        manifest: manifestOf(copy),
      });
      return copy;
    });
  }

  private createNamespace(name: string, source: SourceLocation | undefined, podSecurity?: string): void {
    this.added.namespaces.push({ kind: "Namespace", name, podSecurity });
    const metadata = { name, ...(podSecurity && { labels: { [POD_SECURITY]: podSecurity } }) };
    this.operations.push({
      op: "create",
      object: { kind: "Namespace", name, source },
      manifest: { apiVersion: "v1", kind: "Namespace", metadata },
    });
  }

  private current<Item extends object>(object: Item): Item {
    return (this.replaced.get(object) as Item | undefined) ?? object;
  }

  private replace<Item extends RbacObject>(object: Item, by: Item): void {
    this.replaced.set(object, by);
    this.originals.set(by, object);
  }
}

export function carryOut(policy: Policy, edits: readonly PlannedEdit[]): Edited {
  const editor = new Editor(policy);
  const byBinding = groupBy(edits, (each) => ("binding" in each ? each.binding : undefined));
  for (const edit of byBinding.get(undefined) ?? []) {
    if (edit.kind === "pod-security") editor.enforce(edit);
    if (edit.kind === "operator-flag") editor.setFlag(edit);
    if (edit.kind === "feeder-label") editor.unlabel(edit);
    if (edit.kind !== "move-account") continue;
    editor.move(edit);
    for (const { binding } of [...(policy.bindingsOf(edit.account)?.values() ?? [])].flat())
      getOrCreate(byBinding, binding, () => []);
  }
  for (const [binding, own] of byBinding) if (binding) editor.rewrite(binding, own);
  const { operations, originals, moved } = editor;
  return {
    policy: edits.length === 0 ? policy : new Policy(editor.snapshot, policy),
    operations,
    moved,
    originalOf: <Item extends RbacObject>(object: Item) => (originals.get(object) as Item | undefined) ?? object,
  };
}
