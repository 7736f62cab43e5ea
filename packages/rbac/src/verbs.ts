/** Which words are verbs of real requests, and what was likely meant by one that is not. */
import type { PolicyRule } from "./model.ts";
import { closest } from "./spelling.ts";

const SPECIAL =
  /^(?:bind|escalate|approve|sign|attest|use|proxy|impersonate.*|(?:associated|arbitrary)-node:[a-z]+|unsafe-delete-ignore-read-errors|request-serviceaccounts-token-audience)$/;
const SYNONYMS = new Map(
  Object.entries({ post: "create", put: "update", remove: "delete", describe: "get", apply: "patch", edit: "patch" }),
);
const HINTS = new Map([
  ["read", "Reading takes get, list and watch."],
  ["write", "Writing takes create, update and patch."],
  ["exec", "Running a command takes create on pods/exec."],
  ["logs", "Reading logs takes get on pods/log."],
  ["port-forward", "Forwarding a port takes create on pods/portforward."],
  ["scale", "Scaling takes patch or update on the scale subresource."],
]);

/** Checked by the API server or by admission, though no request has it. */
export function isSpecialVerb(verb: string): boolean {
  return SPECIAL.test(verb);
}

/** For a verb that is not among `known`: the one of them that was likely meant, and a sentence of advice. */
export function adviceOnVerb(verb: string, known: readonly string[]): { meant?: string; advice?: string } {
  const lower = verb.toLowerCase();
  const meant = closest(verb, known) ?? known.find((each) => each === SYNONYMS.get(lower));
  return { meant, advice: meant ? `Did you mean "${meant}"?` : HINTS.get(lower) };
}

export const WRITE_VERBS: readonly string[] = ["create", "update", "patch", "delete", "deletecollection"];

export function allowsWriting({ verbs, resources }: PolicyRule): boolean {
  return resources !== undefined && verbs.some((verb) => verb === "*" || WRITE_VERBS.includes(verb));
}

/** The subresources of pods that are reached with create or, over WebSocket, with get. */
export const POD_STREAMS: readonly string[] = ["exec", "attach", "portforward"];
