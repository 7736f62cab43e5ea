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
import type { Holding, Identity, Policy, Subject } from "@rolegraph/rbac";
import type { Move, Power } from "./power.ts";
import { clusterAdmin } from "./rules/cluster-admin.ts";
import { POWERS } from "./rules/index.ts";
import { Abilities, Standpoint } from "./standpoint.ts";

export interface Found {
  readonly power: Power;
  readonly move: Move;
  /** Undefined for cluster-wide. */
  readonly namespace: string | undefined;
}

/** Equal for an account and the User of its name. */
export function idOf(subject: Subject): string {
  return subject.kind === "Group" ? `g${subject.name}` : `u${userNameOf(subject)}`;
}

/** Whether the holding names this very subject, and not a group that it is in. */
export function names(holding: Holding, subject: Subject): boolean {
  const named = holding.subject;
  return named.kind === subject.kind
    ? named.name === subject.name && named.namespace === subject.namespace
    : idOf(named) === idOf(subject);
}

/** The moves that are open to the subjects of one policy. */
class Survey {
  readonly policy: Policy;
  private readonly abilities: Abilities;
  private readonly bySubject = new Map<string, readonly Found[]>();
  private named?: Subject[];

  constructor(policy: Policy) {
    this.policy = policy;
    this.abilities = new Abilities(policy);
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
  at(holdings: readonly Holding[], namespace: string | undefined): Found[] {
    const standpoint = new Standpoint(this.abilities, holdings, namespace);
    const found: Found[] = [];
    for (const power of POWERS) {
      for (const move of power.moves(standpoint)) {
        if (
          namespace !== undefined &&
          !move.needs.some(({ matches }) => matches.some(({ holding }) => holding.binding.namespace !== undefined))
        )
          continue;
        if (power === clusterAdmin) return [{ power, move, namespace }];
        found.push({ power, move, namespace });
      }
    }
    return found;
  }

  /** Cluster-wide, and wherever a binding names the subject itself. Its implicit groups' rights count there too. */
  ofSubject(subject: Subject): readonly Found[] {
    return ensure(this.bySubject, idOf(subject), () => {
      const identity = identityOf(subject);

      return this.across(identity, this.policy.holdingsByScope(literally(subject))[0]?.keys() ?? []);
    });
  }

  ofIdentity(identity: Identity): readonly Found[] {
    return this.across(identity, new Set(allHoldingsOf(this.policy, identity).map(({ binding }) => binding.namespace)));
  }

  private across(identity: Identity, scopes: Iterable<string | undefined>): Found[] {
    const found = this.at(holdingsOf(this.policy, identity, undefined), undefined);
    if (found[0]?.power === clusterAdmin) return found;
    for (const namespace of scopes) {
      if (namespace !== undefined)
        for (const each of this.at(holdingsOf(this.policy, identity, namespace), namespace)) found.push(each);
    }
    return found;
  }
}

export const surveyOf = memoize((policy: Policy) => new Survey(policy));
