/** The objects that one view needs, so that its link stays short and shows nothing else. */
import { CURRENT_DEFAULTS, defaultsOf, dropsInput, type SnapshotFile } from "@rolegraph/manifests";
import {
  allBindingsFor,
  EMPTY_SNAPSHOT,
  getOrCreate,
  formatRef,
  isUrlRequest,
  keyOf,
  nearMissesOf,
  requirementsOf,
  signedIn,
  subjectOfIdentity,
  whoCan,
  whoCanAnywhere,
} from "@rolegraph/rbac";
import type { Binding, SubjectBinding, Policy, Role, Subject } from "@rolegraph/rbac";
import { findRole } from "./params/lookup.ts";
import { resolveRequest } from "./params/request.ts";
import { splitSubresource, type Address } from "./permalink.ts";
import type { State } from "./state.ts";

interface Needs {
  readonly about: string;
  readonly roles: readonly Role[];
  readonly subjectBindings: readonly Pick<SubjectBinding, "subject" | "binding">[];
  readonly account?: Subject;
  readonly groups?: readonly string[];
}

function needsOf(policy: Policy, { screen, params }: Address): Needs | undefined {
  const param = (name: string): string | undefined => params.get(name) || undefined;
  const [role, user, resource, namespace] = [param("role"), param("user"), param("resource"), param("namespace")];
  const held = (about: string, subjectBindings: readonly SubjectBinding[]): Needs => ({
    about,
    subjectBindings,
    roles: subjectBindings.flatMap((each) => each.role ?? []),
  });
  if (screen === "roles" && role !== undefined) {
    const root = findRole(policy, { role, namespace });
    const subjectBindings = policy
      .bindingsTo(root)
      .flatMap((binding) => binding.subjects.map((subject) => ({ subject, binding })));
    return {
      about: `the graph of ${formatRef(root)}`,
      roles: [...policy.graph.downstreamOf(root).keys()],
      subjectBindings,
    };
  }
  if (screen === "subjects" && (user !== undefined || params.has("group"))) {
    const identity = signedIn(user, params.getAll("group"));
    const account = subjectOfIdentity(identity);
    return { ...held(`the access of ${formatRef(account)}`, allBindingsFor(policy, identity)), account };
  }
  if (screen !== "who-can" || resource === undefined) return undefined;
  const { request } = resolveRequest(policy, {
    verb: param("verb") ?? "get",
    ...splitSubresource(resource),
    name: param("name"),
    namespace,
  });
  const { allowed, limited } = (namespace === undefined ? whoCanAnywhere : whoCan)(policy, request);
  const subjectBindings = [...allowed, ...limited].flatMap(({ matches }) => matches.map(({ holding }) => holding));
  return {
    ...held(`who can ${request.verb} ${resource}`, subjectBindings),
    groups: isUrlRequest(request) ? [] : [request.group],
  };
}

/** Undefined for a view that draws on everything, such as Findings. */
export function sliceFor({ policy, file }: State, view: Address): SnapshotFile | undefined {
  const needs = needsOf(policy, view);
  if (!needs) return undefined;
  const feeders = new Set(needs.roles.flatMap((role) => [...policy.graph.upstreamOf(role).keys()]));
  const misses = new Set([...feeders].flatMap((role) => nearMissesOf(policy, role).map((miss) => miss.role)));
  const roles = new Set([...feeders, ...[...misses].flatMap((role) => [...policy.graph.upstreamOf(role).keys()])]);
  const subjects = new Map<Binding, Set<Subject>>();
  for (const { binding, subject } of needs.subjectBindings)
    getOrCreate(subjects, binding, () => new Set<Subject>()).add(subject);

  // What replaces one of the defaults must stay, or the default would come back in its place.
  const under = file.defaults === undefined ? EMPTY_SNAPSHOT : defaultsOf(file.defaults);
  const replacing = new Set([...under.roles, ...under.bindings].map(keyOf));
  const wanted = new Set(
    policy.graph.order.flat().flatMap(({ selectors = [] }) => selectors.flatMap(requirementsOf).map(({ key }) => key)),
  );
  const bare = { source: undefined, appliedLabels: undefined };
  const trimmed = (role: Role): Role => {
    const labels = Object.entries(role.labels ?? {}).filter(([key]) => wanted.has(key) || misses.has(role));
    return {
      ...role,
      ...bare,
      ruleLines: undefined,
      labels: labels.length > 0 ? Object.fromEntries(labels) : undefined,
    };
  };
  const rules = [...roles].flatMap((role) => policy.rulesOf(role));
  const groups = new Set([...rules.flatMap(({ rule }) => rule.apiGroups ?? []), ...(needs.groups ?? [])]);
  const fromDefaults = new Set(defaultsOf(CURRENT_DEFAULTS).resources.map(({ group, name }) => `${group}/${name}`));
  const isOwn = (name: string, namespace: string): boolean =>
    name === needs.account?.name && namespace === needs.account.namespace;

  const { snapshot } = file;
  return {
    ...file,
    slice: needs.about,
    snapshot: {
      ...EMPTY_SNAPSHOT,
      roles: snapshot.roles.filter((role) => roles.has(role) || replacing.has(keyOf(role))).map(trimmed),
      bindings: snapshot.bindings
        .filter((binding) => subjects.has(binding) || replacing.has(keyOf(binding)))
        .map((binding) => ({ ...binding, ...bare, labels: undefined, subjects: [...(subjects.get(binding) ?? [])] })),
      serviceAccounts: snapshot.serviceAccounts.filter(({ name, namespace }) => isOwn(name, namespace)),
      workloads: snapshot.workloads.filter(({ serviceAccount, namespace }) => isOwn(serviceAccount, namespace)),
      // A role's graph does not depend on which resources there are.
      resources:
        view.screen === "roles"
          ? []
          : snapshot.resources.filter(
              ({ group, name }) => (groups.has(group) || groups.has("*")) && !fromDefaults.has(`${group}/${name}`),
            ),
      gaps: snapshot.gaps,
      problems: snapshot.problems.filter(dropsInput).slice(0, 1),
    },
  };
}
