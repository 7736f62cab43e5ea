import type { FeederGraph } from "./feeder-graph.ts";
import type { Role } from "./model.ts";

const MAX_CHAINS = 8;
const MAX_STEPS = 50_000;

export interface Chains {
  /** Each lists the feeders between an aggregated role and an origin, the origin last. Shortest first. */
  readonly chains: readonly (readonly string[])[];
  /** There may be more chains than are listed. */
  readonly more: boolean;
}

interface PartialChain {
  readonly role: Role;
  readonly length: number;
  readonly previous?: PartialChain;
}

/** The ways by which the rules of `origin` reach `role`. A role reaches itself by the empty chain. */
export function chainsBetween(graph: FeederGraph, role: Role, origin: Role): Chains {
  const remaining = graph.downstreamOf(origin);
  const chains: string[][] = [];
  // Partial chains are queued by the length of the shortest chain that they can still become.
  const waiting: PartialChain[][] = [[{ role, length: 0 }]];
  let steps = 0;

  for (let length = 0; length < waiting.length; length++) {
    for (let trail = waiting[length]?.pop(); trail; trail = waiting[length]?.pop()) {
      if (trail.role === origin) {
        if (chains.length === MAX_CHAINS) return { chains, more: true };
        chains.push(namesAlong(trail));
        continue;
      }
      if (steps > MAX_STEPS && chains.length > 0) return { chains, more: true };
      for (const feeder of onwardFeeders(graph, trail.role, remaining).reverse()) {
        steps++;
        if (graph.cycleOf(feeder) && passes(trail, feeder)) continue;
        const best = trail.length + 1 + (remaining.get(feeder) ?? 0);
        (waiting[best] ??= []).push({ role: feeder, length: trail.length + 1, previous: trail });
      }
    }
  }
  return { chains, more: false };
}

/** The feeders of `role` among `remaining`, found from whichever side is smaller. */
function onwardFeeders(graph: FeederGraph, role: Role, remaining: ReadonlyMap<Role, number>): Role[] {
  const feeders = graph.feedersOf(role);
  if (feeders.length <= remaining.size * 4) return feeders.filter((feeder) => remaining.has(feeder));
  return [...remaining.keys()].filter((candidate) => graph.fedBy(candidate).includes(role));
}

function passes(trail: PartialChain, role: Role): boolean {
  for (let step: PartialChain | undefined = trail; step; step = step.previous) if (step.role === role) return true;
  return false;
}

function namesAlong(trail: PartialChain): string[] {
  const names: string[] = [];
  for (let step = trail; step.previous; step = step.previous) names.push(step.role.name);
  return names.reverse();
}
