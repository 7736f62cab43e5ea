/** A proposed change as text, and a question that may carry one. */

import { type Manifests, readManifests } from "@rolegraph/manifests";
import {
  type ApplyOptions,
  closestName,
  formatRef,
  formatSource,
  groupBy,
  keyOf,
  METHODS,
  type ObjectRef,
  Policy,
  qualifiedName,
  UserError,
} from "@rolegraph/rbac";
import {
  changeOf,
  compareWithChange,
  type Comparison,
  type State,
  type StateOrComparison,
  unwrap,
} from "@rolegraph/sources";
import * as z from "zod/mini";
import { MAX_PROBLEMS } from "./answers/summary.ts";
import { ask, parseWith } from "./ask.ts";
import { flag, optional, repeated } from "./params/common.ts";
import { parseRef } from "./params/lookup.ts";
import type { QuestionName } from "./table.ts";

export interface Proposal extends Partial<ApplyOptions> {
  /** The text of each manifest file. */
  readonly change?: string | readonly string[];
  /** Roles and bindings, as `KIND/NAME` or `KIND/NAMESPACE/NAME`. */
  readonly delete?: readonly string[];
  /** Where objects that name no namespace go. */
  readonly defaultNamespace?: string;
}

export const proposalParams = {
  change: z.optional(z.union([z.string(), z.readonly(z.array(z.string()))])),
  delete: repeated,
  method: z.optional(z.enum(METHODS)),
  removeExtraPermissions: flag,
  removeExtraSubjects: flag,
  defaultNamespace: optional,
};

/** A question with its parameters, as it comes from a program. With a proposal it is about the State after. */
export interface ProposedCall {
  readonly name: QuestionName;
  readonly params: object;
  readonly proposal?: Proposal;
}

/** Takes a proposal's fields out of the parameters. */
export function callOf(name: QuestionName, given: object): ProposedCall {
  const fields = groupBy(Object.entries(given), ([key]) => Object.hasOwn(proposalParams, key));
  const [own, params] = [fields.get(true), Object.fromEntries(fields.get(false) ?? [])];
  const proposal = own && parseWith(z.object(proposalParams), "A proposed change", Object.fromEntries(own));
  return { name, params, proposal: proposal?.change === undefined && !proposal?.delete?.length ? undefined : proposal };
}

/** Deleting nothing changes nothing, which would read as "safe to delete". */
function checkExists({ snapshot }: Policy, ref: ObjectRef, flagName: string): void {
  const objects = [...snapshot.roles, ...snapshot.bindings];
  const named = (name: string | undefined): ObjectRef[] => objects.filter((each) => each.name === name);
  const namesakes = named(ref.name);
  if (namesakes.some((each) => keyOf(each) === keyOf(ref))) return;
  const [meant] =
    namesakes.length > 0
      ? [...namesakes.filter(({ kind }) => kind === ref.kind), ...namesakes]
      : named(closestName(ref.name, objects));
  throw new UserError(
    `No ${formatRef(ref)} was read, so it cannot be deleted.`,
    meant
      ? `Did you mean ${flagName}${meant.kind.toLowerCase()}/${qualifiedName(meant)}?`
      : "Check its kind, namespace and name.",
  );
}

/** For manifests that are read already. `flagName` goes before a deletion in a hint. */
export function compareWithManifests(
  state: State,
  manifests: Manifests | undefined,
  proposal: Omit<Proposal, "change">,
  flagName = "",
): Comparison {
  const { method = "apply", removeExtraPermissions, removeExtraSubjects } = proposal;
  if (manifests?.base)
    throw new UserError("A snapshot is a whole state, not a change.", "Compare with it: rolegraph diff --to FILE");
  const refs = (proposal.delete ?? []).map((text) => parseRef(text, proposal.defaultNamespace));
  const change = changeOf(manifests, { method, removeExtraPermissions, removeExtraSubjects }, refs);
  for (const ref of refs) checkExists(state.policy, ref, flagName);
  return compareWithChange(state, change);
}

/**
 * The State before and after a change. What could not be read of the text is in `change.snapshot.problems`.
 *
 * @example ask(propose(state, { change: text }), "diff", {}).items
 */
export function propose(state: State, proposal: Proposal): Comparison {
  if (
    (proposal.removeExtraPermissions === true || proposal.removeExtraSubjects === true) &&
    proposal.method !== "reconcile"
  )
    throw new UserError(
      "Only reconciling leaves extra permissions and subjects in place.",
      'Set the method to "reconcile".',
    );
  const files = [proposal.change ?? []].flat().map((text, index) => ({ name: `change${index || ""}.yaml`, text }));
  const manifests = readManifests(files, proposal.defaultNamespace);
  const {
    read,
    ignored,
    base,
    objects: { problems },
  } = manifests;
  // Text that is no manifest at all would pass for a change that changes nothing.
  if (
    read.length === 0 &&
    !base &&
    ignored.every(({ kind }) => kind === "not Kubernetes") &&
    ignored.length + problems.length > 0 &&
    !problems.some(({ object }) => object)
  ) {
    const cause = problems
      .slice(0, 1)
      .map(({ source, message }) => ` ${source ? `${formatSource(source)}: ` : ""}${message}`)
      .join("");
    throw new UserError(
      `No Kubernetes object could be read from the change.${cause}`,
      "Give YAML or JSON manifests, as kubectl apply takes them.",
    );
  }
  return compareWithManifests(state, manifests, proposal);
}

/** With a proposal the answer also has `changeProblems`: what is wrong in its text, and where. */
export function answerCall(about: StateOrComparison, { name, params, proposal }: ProposedCall): object {
  if (!proposal) return ask(about, name, params);
  const comparison = propose(unwrap(about).state, proposal);
  return {
    ...ask(comparison, name, params),
    changeProblems: comparison.change?.snapshot.problems.slice(0, MAX_PROBLEMS),
  };
}
