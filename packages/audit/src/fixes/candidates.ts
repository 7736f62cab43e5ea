/** The least harmful edits that take away one step or one grant. */
import {
  allowsSomeName,
  type Binding,
  getOrCreate,
  groupBy,
  keyOf,
  type Match,
  memoize,
  needsKey,
  type Policy,
  requirementsOf,
  type Role,
  satisfies,
  SERVICE_ACCOUNTS,
  type Subject,
  type SubjectBinding,
  unique,
} from "@rolegraph/rbac";
import { workloadsByNamespace, workloadsOf } from "../accounts.ts";
import { isEditable } from "../denials/diagnosis.ts";
import { targetsOf } from "../escalations/graph.ts";
import type { Edge, Vertex } from "../escalations/vertex.ts";
import type { OpenOffer } from "../operators/offers.ts";
import type { HeldCapability } from "../risks/held-capability.ts";
import type { Permission } from "../risks/permission.ts";
import { keyOfTarget } from "../risks/risk-rule.ts";
import { addOnOf } from "../triage/add-ons.ts";
import type { Usage } from "../usage/log.ts";
import type { Edited } from "./carry-out.ts";
import { costOfEdit, type PlannedEdit, type Unwanted } from "./edit.ts";
import { isAddOnIn, isUnused, whyDead } from "./holders.ts";

const NONE: readonly PlannedEdit[] = [];
const isSystem = (namespace: string): boolean => /^(?:kube|openshift)-/.test(namespace);

const unwantedOf = memoize((wanted: Permission): Unwanted => ({
  id: JSON.stringify(wanted),
  isMetBy: (rule) => wanted.some((request) => allowsSomeName(rule, request)),
}));

const byScope = memoize(({ capabilities = [] }: Vertex) => groupBy(capabilities, ({ scope }) => scope.namespace));

/** For one round of a plan. It is asked about hundreds of thousands of edges, so `costOf` builds as little as it can. */
export class Candidates {
  private readonly known = new Map<object | string, PlannedEdit | undefined>();
  private readonly isAddOn: (subject: Subject) => boolean;

  constructor(
    private readonly original: Policy,
    private readonly edited: Edited,
    /** The keys of the edits that were made or ruled out. One that left its step open is of no use for it. */
    private readonly tried: ReadonlySet<string>,
    /** The bindings that narrowing did not help with. */
    private readonly stubborn: ReadonlySet<Binding>,
    private readonly log: Usage | undefined,
  ) {
    this.isAddOn = isAddOnIn(edited.policy);
  }

  /** Infinity for an edge that no edit may cut. */
  costOf(edge: Edge): number {
    const [gentle] = this.gentleEditsFor(edge);
    const { capability } = edge;
    if (gentle) return costOfEdit(gentle);
    if (!capability?.subjectBinding || capability.riskRule.coversAll) return Infinity;
    if (capability.isSole && !this.log) {
      const kind = this.kindOfLoss(capability.subjectBinding);
      return kind ? costOfEdit({ kind }) : Infinity;
    }
    const edits = this.lossesFor(capability);
    return edits.length > 0 ? Math.max(...edits.map(costOfEdit)) : Infinity;
  }

  editsFor(edge: Edge): readonly PlannedEdit[] {
    const gentle = this.gentleEditsFor(edge);
    const { capability, from, to } = edge;
    if (gentle.length > 0 || !capability) return gentle;
    // The graph keeps one edge for all the steps that one binding gives to one place.
    const key = to.target && keyOfTarget(to.target);
    const beside = (byScope(from).get(capability.scope.namespace) ?? []).filter(
      (each) =>
        each.subjectBinding === capability.subjectBinding &&
        targetsOf(this.edited.policy, each).some((target) => keyOfTarget(target) === key),
    );
    return unique([capability, ...beside]).flatMap((each) => this.lossesFor(each));
  }

  /** For requests that rules allow outright. Empty unless every one of the grants can end. */
  editsAgainst(matches: readonly Match[], unwanted: (binding: Binding) => Unwanted): readonly PlannedEdit[] {
    const each = matches.map((match) => {
      const gentle = [this.deadBinding(match.subjectBinding) ?? []].flat();
      const { subjectBinding } = match;
      // Plain administrators are listed, and not fixed.
      if (subjectBinding.binding.namespace === undefined && subjectBinding.role?.name === "cluster-admin")
        return gentle;
      const options = [
        gentle,
        this.feederLabels(match),
        [this.loss(subjectBinding, unwanted(subjectBinding.binding)) ?? []].flat(),
      ];
      return options.find(({ length }) => length > 0) ?? NONE;
    });
    return each.every(({ length }) => length > 0) ? each.flat() : NONE;
  }

  private once(id: object | string, make: () => PlannedEdit | undefined): PlannedEdit | undefined {
    if (this.known.has(id)) return this.known.get(id);
    const made = make();
    return getOrCreate(this.known, id, () => (made && !this.tried.has(made.key) ? made : undefined));
  }

  private gentleEditsFor({ from: { target: from }, to: { target: to }, capability }: Edge): readonly PlannedEdit[] {
    if (!capability) {
      const move =
        from?.type === "accounts" && from.namespace !== undefined && to?.type === "subject" && this.move(to.subject);
      return move ? [move] : NONE;
    }
    const { subjectBinding, outline, confinedTo, riskRule } = capability;
    if (!subjectBinding || subjectBinding.binding.name === "") return NONE;
    const edit =
      (capability.isSole ? this.deadBinding(subjectBinding) : undefined) ??
      (riskRule.yieldsToPodSecurity && confinedTo !== undefined
        ? this.podSecurity(confinedTo, subjectBinding)
        : undefined) ??
      (outline.offer && this.flag(outline.offer));
    if (edit) return [edit];
    return outline.rules && capability.isSole && !riskRule.coversAll
      ? this.feederLabels({ subjectBinding, rules: outline.rules })
      : NONE;
  }

  private isOwn(binding: Binding): boolean {
    return isEditable(binding) && binding.name !== "";
  }

  private originalSubject(subject: Subject): Subject {
    return this.edited.moved.get(keyOf(subject)) ?? subject;
  }

  private deadBinding(subjectBinding: SubjectBinding): PlannedEdit | undefined {
    const { subject } = subjectBinding;
    const reason =
      subject.kind === "Group" || !this.isOwn(subjectBinding.binding)
        ? undefined
        : whyDead(this.edited.policy, subject);
    if (reason === undefined || this.isAddOn(subject)) return undefined;
    const binding = this.edited.originalOf(subjectBinding.binding);
    return this.once(subjectBinding, () => ({
      kind: "dead-binding",
      key: `unbind ${keyOf(binding)} ${keyOf(subject)}`,
      binding,
      subject,
      reason,
    }));
  }

  /** Not where an add-on runs on every node, or in its own namespace: its pods may well need the node. */
  private podSecurity(namespace: string, { binding, subject }: SubjectBinding): PlannedEdit | undefined {
    if (subject.namespace === namespace && this.isAddOn(subject)) return undefined;
    return this.once(namespace, () => {
      const { original } = this;
      const [known] = namespacesByName(original).get(namespace) ?? [];
      const needsNode = workloadsByNamespace(original)
        .get(namespace)
        ?.some(({ kind }) => kind === "DaemonSet");
      const isUnread = !known && original.snapshot.fromCluster === true;
      if (
        isSystem(namespace) ||
        needsNode ||
        isUnread ||
        /^(?:baseline|restricted)$/.test(known?.podSecurity ?? "") ||
        /[*?]/.test(namespace)
      )
        return undefined;
      return (known ?? (binding.source && !binding.authorizer))
        ? { kind: "pod-security", key: `pod-security ${namespace}`, namespace, beside: binding }
        : undefined;
    });
  }

  private flag({ installation: now, step }: OpenOffer): PlannedEdit | undefined {
    const { closingFlag: setting } = step;
    if (!setting || !now.workload || now.flags?.[setting.flag] === setting.value) return undefined;
    const key = `flag ${keyOf(now.workload)} ${setting.flag}`;
    return this.once(key, () => {
      const workload = this.original.snapshot.workloads.find(
        (each) => now.workload && keyOf(each) === keyOf(now.workload),
      );
      const isSeen =
        workload?.operators?.some(({ name }) => name === now.description.name) === true &&
        workload.derivedFrom === undefined;
      return isSeen ? { kind: "operator-flag", key, installation: { ...now, workload }, setting } : undefined;
    });
  }

  /** Only if feeders alone give the rules. */
  private feederLabels({ subjectBinding: { role }, rules }: Match): readonly PlannedEdit[] {
    if (!role?.selectors) return NONE;
    const byRole = this.feedersOf(rules);
    return getOrCreate(byRole, role, () => {
      const feeders = unique(rules.flatMap(({ origins }) => origins.map((origin) => origin.role)));
      const edits = feeders.flatMap((each) => this.unlabelling(each, role) ?? []);
      return edits.length === feeders.length ? edits : NONE;
    });
  }

  private readonly feedersOf = memoize((_: Match["rules"]) => new Map<Role, readonly PlannedEdit[]>());

  private unlabelling(now: Role, bound: Role): PlannedEdit | undefined {
    const { policy } = this.edited;
    if (now === bound || !isEditable(now) || now.variantOf !== undefined) return undefined;
    const aggregates = policy.graph.fedBy(now).filter((each) => policy.graph.downstreamOf(each).has(bound));
    const labels = unique(
      aggregates
        .flatMap(({ selectors = [] }) => selectors.flatMap(requirementsOf))
        .flatMap((each) => (needsKey(each) && satisfies(now.labels, each) ? each.key : [])),
    );
    const rest = Object.fromEntries(Object.entries(now.labels ?? {}).filter(([key]) => !labels.includes(key)));
    const selects = (role: Role, own: Role["labels"]): boolean =>
      role.selectors?.some((selector) => requirementsOf(selector).every((each) => satisfies(own, each))) === true;
    const all = policy.graph.order.flat();
    // Without a label it may come to match a selector that asks for that label's absence.
    if (labels.length === 0 || all.some((each) => selects(each, rest) && !selects(each, now.labels))) return undefined;
    const losers = all
      .filter((each) => selects(each, now.labels) && !selects(each, rest))
      .flatMap((each) => [...policy.graph.downstreamOf(each).keys()]);
    if (unique(losers).some((each) => policy.bindingsTo(each).some(({ subjects }) => subjects.some(this.isAddOn))))
      return undefined;
    const key = `label ${now.name} ${labels.join()}`;
    return this.tried.has(key) ? undefined : { kind: "feeder-label", key, feeder: this.edited.originalOf(now), labels };
  }

  /** An operator stays in its own namespace, where its flags and its other parts expect it. */
  private move(account: Subject): PlannedEdit | undefined {
    const { original } = this;
    const { name, namespace = "" } = account;
    if (name === "default" || isSystem(namespace) || this.edited.moved.has(keyOf(account))) return undefined;
    return this.once(`move ${keyOf(account)}`, () => {
      const held = [...(original.bindingsOf(account)?.values() ?? [])].flat();
      const workloads = workloadsOf(original, account);
      const isMovable =
        held.some(({ binding }) => binding.namespace !== namespace) &&
        held.every(({ binding, subject }) => this.isOwn(binding) && subject.kind === "ServiceAccount") &&
        workloads.every(({ operators, derivedFrom }) => !operators && derivedFrom === undefined) &&
        addOnOf(original, account) === undefined &&
        !original.bindingsOfGroup(`${SERVICE_ACCOUNTS}:${namespace}`);
      return isMovable ? { kind: "move-account", key: `move ${keyOf(account)}`, account } : undefined;
    });
  }

  private kindOfLoss(
    { binding, subject }: SubjectBinding,
    mayLose = (each: Subject): boolean => !this.isAddOn(each),
  ): "narrow" | "unbind" | undefined {
    if (!this.isOwn(binding) || !mayLose(subject)) return undefined;
    const own = this.edited.originalOf(binding);
    if (!this.stubborn.has(own) && binding.subjects.every(mayLose)) return "narrow";
    return this.isAddOn(subject) || this.tried.has(`unbind ${keyOf(own)} ${keyOf(this.originalSubject(subject))}`)
      ? undefined
      : "unbind";
  }

  private loss(subjectBinding: SubjectBinding, unwanted: Unwanted, wanted?: Permission): PlannedEdit | undefined {
    const { log, original } = this;
    const kind = this.kindOfLoss(
      subjectBinding,
      (each) =>
        !this.isAddOn(each) || (log !== undefined && wanted !== undefined && isUnused(original, log, each, wanted)),
    );
    const [binding, subject] = [
      this.edited.originalOf(subjectBinding.binding),
      this.originalSubject(subjectBinding.subject),
    ];
    if (kind === "narrow") return { kind, key: `narrow ${keyOf(binding)} ${unwanted.id}`, binding, unwanted };
    return kind && { kind, key: `unbind ${keyOf(binding)} ${keyOf(subject)}`, binding, subject };
  }

  /** A step ends with any one of its permissions, so the smallest that can go is taken. */
  private lossesFor(capability: HeldCapability): readonly PlannedEdit[] {
    const needs = capability.step.needs.map(({ matches, wanted = capability.permissions }) => ({ matches, wanted }));
    for (const { matches, wanted } of needs.sort((a, b) => a.wanted.length - b.wanted.length)) {
      const edits = matches.flatMap(
        ({ subjectBinding }) => this.loss(subjectBinding, unwantedOf(wanted), wanted) ?? [],
      );
      if (edits.length === matches.length) return edits;
    }
    return NONE;
  }
}

const namespacesByName = memoize(({ snapshot }: Policy) => groupBy(snapshot.namespaces, ({ name }) => name));
