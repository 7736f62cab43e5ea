import { append, compareText, unique } from "./collections.ts";
import type { LabelSelector, Role } from "./model.ts";
import { needsKey, requirementsOf, satisfies } from "./selector.ts";
import { stronglyConnectedComponents } from "./strongly-connected.ts";

const NONE: readonly Role[] = [];

/** Which ClusterRoles each selector takes. Only edges are stored: the number of chains can be exponential. */
export class FeederGraph {
  /** Aggregated roles in groups that select one another, each group after those that feed it. */
  readonly order: readonly (readonly Role[])[];
  private readonly clusterRoles: readonly Role[];
  private readonly byLabelKey = new Map<string, Role[]>();
  private readonly matches = new Map<Role, readonly (readonly Role[])[]>();
  private readonly feeders = new Map<Role, readonly Role[]>();
  private readonly fed = new Map<Role, Role[]>();
  private readonly cycles = new Map<Role, readonly Role[]>();

  constructor(clusterRoles: Iterable<Role>) {
    this.clusterRoles = [...clusterRoles].sort((a, b) => compareText(a.name, b.name));
    for (const role of this.clusterRoles) {
      for (const key of Object.keys(role.labels ?? {})) append(this.byLabelKey, key, role);
    }
    for (const role of this.clusterRoles) {
      if (!role.selectors) continue;
      const matches = role.selectors.map((selector) => this.select(selector).filter((match) => match !== role));
      const feeders = unique(matches.flat());
      this.matches.set(role, matches);
      this.feeders.set(role, feeders);
      for (const feeder of feeders) append(this.fed, feeder, role);
    }
    this.order = stronglyConnectedComponents(this.feeders.keys(), (role) =>
      this.feedersOf(role).filter((feeder) => feeder.selectors),
    );
    for (const members of this.order) {
      if (members.length > 1) for (const member of members) this.cycles.set(member, members);
    }
  }

  /** The ClusterRoles that a selector matches, by name. */
  select(selector: LabelSelector): Role[] {
    const requirements = requirementsOf(selector);
    const anchor = requirements.find(needsKey);
    const candidates = anchor ? this.rolesLabelled(anchor.key) : this.clusterRoles;
    return candidates.filter((role) => requirements.every((requirement) => satisfies(role.labels, requirement)));
  }

  labelKeys(): Iterable<string> {
    return this.byLabelKey.keys();
  }

  rolesLabelled(key: string): readonly Role[] {
    return this.byLabelKey.get(key) ?? NONE;
  }

  /** The feeders that each of the role's selectors takes. */
  matchesOf(role: Role): readonly (readonly Role[])[] {
    return this.matches.get(role) ?? [];
  }

  /** Direct feeders, in the order in which the controller visits them. */
  feedersOf(role: Role): readonly Role[] {
    return this.feeders.get(role) ?? NONE;
  }

  /** The aggregated roles that select this one. */
  fedBy(feeder: Role): readonly Role[] {
    return this.fed.get(feeder) ?? NONE;
  }

  /** All members of the cycle that the role is in, if it is in one. */
  cycleOf(role: Role): readonly Role[] | undefined {
    return this.cycles.get(role);
  }

  /** The role and every aggregate that its rules flow into, with the length of the shortest way there. */
  downstreamOf(role: Role): Map<Role, number> {
    return distances(role, (from) => this.fedBy(from));
  }

  /** The role and everything that feeds it at any depth, with the length of the shortest way there. */
  upstreamOf(role: Role): Map<Role, number> {
    return distances(role, (from) => this.feedersOf(from));
  }
}

function distances(start: Role, next: (role: Role) => readonly Role[]): Map<Role, number> {
  const reached = new Map([[start, 0]]);
  for (const [role, distance] of reached) {
    for (const neighbour of next(role)) if (!reached.has(neighbour)) reached.set(neighbour, distance + 1);
  }
  return reached;
}
