/** The objects that one view needs, so that its link stays short and shows nothing else. */
import { dropsInput, type SnapshotFile } from "@rolegraph/manifests";
import {
  allBindingsFor,
  EMPTY_SNAPSHOT,
  formatRef,
  formatResource,
  getOrCreate,
  isUrlRequest,
  joinResource,
  keyOf,
  nearMissesOf,
  requirementsOf,
  subjectOfIdentity,
  whoCan,
  whoCanAnywhere,
  type Binding,
  type Identity,
  type Policy,
  type Request,
  type Role,
  type Subject,
  type SubjectBinding,
} from "@rolegraph/rbac";
import type { State } from "./state.ts";

/** What a slice is cut for: one role's graph, one identity's access, or the subjects of one request. */
export type Focus =
  | { readonly kind: "role"; readonly role: Role }
  | { readonly kind: "identity"; readonly identity: Identity }
  | { readonly kind: "request"; readonly request: Request; readonly anywhere: boolean };

interface Needs {
  readonly about: string;
  readonly roles: readonly Role[];
  readonly subjectBindings: readonly Pick<SubjectBinding, "subject" | "binding">[];
  readonly account?: Subject;
  readonly groups?: readonly string[];
}

function needsOf(policy: Policy, focus: Focus): Needs {
  const bound = (about: string, subjectBindings: readonly SubjectBinding[]): Needs => ({
    about,
    subjectBindings,
    roles: subjectBindings.flatMap((each) => each.role ?? []),
  });
  if (focus.kind === "role") {
    const { role } = focus;
    const subjectBindings = policy
      .bindingsTo(role)
      .flatMap((binding) => binding.subjects.map((subject) => ({ subject, binding })));
    const roles = [...policy.graph.downstreamOf(role).keys()];
    return { about: `the graph of ${formatRef(role)}`, roles, subjectBindings };
  }
  if (focus.kind === "identity") {
    const account = subjectOfIdentity(focus.identity);
    return { ...bound(`the access of ${formatRef(account)}`, allBindingsFor(policy, focus.identity)), account };
  }
  const { request, anywhere } = focus;
  const { allowed, limited } = (anywhere ? whoCanAnywhere : whoCan)(policy, request);
  const subjectBindings = [...allowed, ...limited].flatMap(({ matches }) => matches.map(({ holding }) => holding));
  const resource = isUrlRequest(request) ? request.path : formatResource(request.group, joinResource(request));
  return {
    ...bound(`who can ${request.verb} ${resource}`, subjectBindings),
    groups: isUrlRequest(request) ? [] : [request.group],
  };
}

export function cutSlice({ policy, file }: State, focus: Focus): SnapshotFile {
  const needs = needsOf(policy, focus);
  const feeders = new Set(needs.roles.flatMap((role) => [...policy.graph.upstreamOf(role).keys()]));
  const misses = new Set([...feeders].flatMap((role) => nearMissesOf(policy, role).map((miss) => miss.role)));
  const roles = new Set([...feeders, ...[...misses].flatMap((role) => [...policy.graph.upstreamOf(role).keys()])]);
  const subjects = new Map<Binding, Set<Subject>>();
  for (const { binding, subject } of needs.subjectBindings)
    getOrCreate(subjects, binding, () => new Set<Subject>()).add(subject);

  // What replaces one of the defaults must stay, or the default would come back in its place.
  const under = file.defaults === undefined ? EMPTY_SNAPSHOT : policy.defaults;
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
  const fromDefaults = new Set(policy.defaults.resources.map(({ group, name }) => `${group}/${name}`));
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
        focus.kind === "role"
          ? []
          : snapshot.resources.filter(
              ({ group, name }) => (groups.has(group) || groups.has("*")) && !fromDefaults.has(`${group}/${name}`),
            ),
      gaps: snapshot.gaps,
      problems: snapshot.problems.filter(dropsInput).slice(0, 1),
    },
  };
}
