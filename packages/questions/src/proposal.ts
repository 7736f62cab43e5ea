/** A proposed change as text, and a question that may carry one. */

import { readManifests } from "@rolegraph/manifests";
import { type ApplyOptions, groupBy, METHODS, UserError } from "@rolegraph/rbac";
import {
  compareWithChange,
  type Comparison,
  hasKubernetesObjects,
  noObjectsIn,
  proposedChange,
  type State,
  type StateOrComparison,
  unwrap,
} from "@rolegraph/sources";
import * as z from "zod/mini";
import { MAX_PROBLEMS } from "./answers/summary.ts";
import { ask, parseWith } from "./ask.ts";
import type { Inputs } from "./inputs.ts";
import { flag, optional, repeated } from "./params/common.ts";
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
  // Text that is no manifest at all would pass for a change that changes nothing.
  if (!hasKubernetesObjects(manifests) && manifests.ignored.length + manifests.objects.problems.length > 0)
    throw noObjectsIn("the change", manifests);
  return compareWithChange(state, proposedChange(state, manifests, { ...proposal, deletions: proposal.delete }));
}

/** With a proposal the answer also has `changeProblems`: what is wrong in its text, and where. */
export function answerCall(
  about: StateOrComparison,
  { name, params, proposal }: ProposedCall,
  inputs?: Inputs,
): object {
  if (!proposal) return ask(about, name, params, inputs);
  const comparison = propose(unwrap(about).state, proposal);
  return {
    ...ask(comparison, name, params, inputs),
    changeProblems: comparison.change?.snapshot.problems.slice(0, MAX_PROBLEMS),
  };
}
