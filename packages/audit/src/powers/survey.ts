import {
  allHoldingsOf,
  ensure,
  holdingsOf,
  identityOf,
  literally,
  memoize,
  subjectOfUser,
  userNameOf,
} from "@rolegraph/rbac";
import type { Holding, Identity, Match, Policy, Subject } from "@rolegraph/rbac";
import { isStockMatch } from "../stock.ts";
import type { Destination, Move, Power } from "./power.ts";
import { clusterAdmin } from "./rules/cluster-admin.ts";
import { POWERS } from "./rules/index.ts";
import { Standpoint } from "./standpoint.ts";

/** Equal for an account and the User of its name. */
export function idOf(subject: Subject): string {
  return subject.kind === "Group" ? `g${subject.name}` : `u${userNameOf(subject)}`;
}

/** A move that is open somewhere. A large cluster has hundreds of thousands, so its proof is made again when wanted. */
export class Found {
  readonly power: Power;
  readonly at: Standpoint;
  readonly to: readonly Destination[];
  readonly isConditional: boolean;
  /** The permission that matters most is held for some names only. */
  readonly isNamed: boolean;
  /** All of it rests on one holding. */
  readonly isSole: boolean;
  /** A match of the subject's own in this very scope, not Kubernetes' own if there is a choice. */
  readonly cause: Match | undefined;
  private readonly index: number;

  constructor(power: Power, at: Standpoint, index: number, move: Move, isOwn: (holding: Holding) => boolean) {
    this.power = power;
    this.at = at;
    this.index = index;
    this.to = move.to;
    this.isConditional = move.condition !== undefined;
    this.isNamed = move.needs[0]?.names !== undefined;
    const first = move.needs[0]?.matches[0]?.holding;
    let cause: Match | undefined;
    let isSole = true;
    for (const { matches } of move.needs) {
      for (const match of matches) {
        isSole &&= match.holding === first;
        if ((!cause || isStockMatch(cause)) && match.holding.binding.namespace === at.namespace && isOwn(match.holding))
          cause = match;
      }
    }
    this.cause = cause;
    this.isSole = isSole;
  }

  get move(): Move {
    return this.power.moves(this.at)[this.index] as Move;
  }

  get matches(): readonly Match[] {
    return this.move.needs.flatMap(({ matches }) => matches);
  }
}

const always = (): boolean => true;

/** The moves that are open to the subjects of one policy. */
class Survey {
  private readonly policy: Policy;
  private readonly bySubject = new Map<string, readonly Found[]>();
  private named?: Subject[];
  private last?: { readonly key: string; readonly found: readonly Found[] };

  constructor(policy: Policy) {
    this.policy = policy;
  }

  /** Everyone whom a binding names. */
  subjects(): readonly Subject[] {
    if (this.named) return this.named;
    const subjects = new Map<string, Subject>();
    for (const binding of this.policy.snapshot.bindings) {
      for (const subject of binding.subjects)
        ensure(subjects, idOf(subject), () => (subject.kind === "User" ? subjectOfUser(subject.name) : subject));
    }
    return (this.named = [...subjects.values()]);
  }

  /** What is open cluster-wide is not repeated for a namespace, and a cluster-admin has no other move. */
  at(
    holdings: readonly Holding[],
    namespace: string | undefined,
    isOwn: (holding: Holding) => boolean = always,
  ): Found[] {
    const standpoint = new Standpoint(this.policy, holdings, namespace);
    const found: Found[] = [];
    for (const power of POWERS) {
      const moves = power.moves(standpoint);
      for (let index = 0; index < moves.length; index++) {
        const each = new Found(power, standpoint, index, moves[index] as Move, isOwn);
        if (power === clusterAdmin) return [each];
        if (each.cause) found.push(each);
      }
    }
    return found;
  }

  /** The moves that take a binding of the subject's own. Its implicit groups' rights count towards them. */
  ofSubject(subject: Subject): readonly Found[] {
    return ensure(this.bySubject, idOf(subject), () => {
      const isOwn = ({ subject: named }: Holding): boolean =>
        subject.kind === "Group" ? named.name === subject.name : named.kind !== "Group";
      return this.across(identityOf(subject), this.policy.holdingsByScope(literally(subject))[0]?.keys() ?? [], isOwn);
    });
  }

  /** The last identity is remembered: a subject's page asks for its risks and then for its paths. */
  ofIdentity(identity: Identity): readonly Found[] {
    const key = JSON.stringify(identity);
    if (this.last?.key !== key) {
      const scopes = new Set(allHoldingsOf(this.policy, identity).map(({ binding }) => binding.namespace));
      this.last = { key, found: this.across(identity, scopes, always) };
    }
    return this.last.found;
  }

  private across(
    identity: Identity,
    within: Iterable<string | undefined>,
    isOwn: (holding: Holding) => boolean,
  ): Found[] {
    const scopes = [...within];
    const held = this.policy.holdingsByScope(identity);
    const everywhere = holdingsOf(this.policy, identity, undefined);
    const found = scopes.includes(undefined) ? this.at(everywhere, undefined, isOwn) : [];
    if (found[0]?.power === clusterAdmin) return found;
    for (const namespace of scopes) {
      if (namespace === undefined) continue;
      const holdings = everywhere.concat(...held.map((each) => each.get(namespace) ?? []));
      for (const each of this.at(holdings, namespace, isOwn)) found.push(each);
    }
    return found;
  }
}

export const surveyOf = memoize((policy: Policy) => new Survey(policy));
