/** Calls of every question about a State, for laws that must hold of all answers. */

import assert from "node:assert/strict";
import { ask, QUESTIONS } from "@rolegraph/questions";
import { keyOf, qualifiedName, refOf, UserError, userNameOf } from "@rolegraph/rbac";
import { policyText } from "./checks.ts";

/** The questions that need no audit log and no history. */
export const STATE_QUESTIONS = Object.keys(QUESTIONS).filter((name) => !QUESTIONS[name].needs);

const REQUESTS = [
  { verb: "get", resource: "secrets" },
  { verb: "create", resource: "pods", subresource: "exec" },
  { verb: "list", resource: "nodes" },
  { verb: "delete", resource: "namespaces" },
  { verb: "get", resource: "/metrics" },
];

/** About all of the State's own roles, bindings and subjects, in `namespaces` and cluster-wide. */
export function callsAbout({ policy: { snapshot } }, namespaces) {
  const roles = snapshot.roles.filter(({ builtIn, selectors }) => !builtIn || selectors);
  const bindings = snapshot.bindings.filter(({ builtIn }) => !builtIn);
  const subjects = [...new Map(bindings.flatMap((each) => each.subjects).map((each) => [keyOf(each), each])).values()];
  const people = subjects.map((each) => (each.kind === "Group" ? { group: [each.name] } : { user: userNameOf(each) }));
  const scopes = [undefined, ...namespaces];
  const each = (names, list) => names.split(" ").flatMap((name) => list.map((params) => [name, params]));
  const inScopes = (list) => list.flatMap((params) => scopes.map((namespace) => ({ ...params, namespace })));
  const denial = ({ user = "ann" }, namespace) =>
    `User "${user}" cannot get resource "secrets" in API group "" in the namespace "${namespace}"`;
  const calls = [
    ...each(
      "summary inputs roles role-list subjects search lint risks escalations powerful diff diff-groups diff-causes diff-risks who-can-apply triage access-graph access-review namespaces drift profile starting-policy gate fix controls",
      [{}],
    ),
    ...each("role-list", [{ clusterOnly: true }]),
    ...each(
      "namespace triage access-review",
      namespaces.map((namespace) => ({ namespace })),
    ),
    ...each("who-can", [{ ...REQUESTS[0], namespace: namespaces[0], indirect: true }]),
    ...each(
      "check diff-checks",
      [false, true].map((indirect) => ({
        policy: policyText({ can: { verbs: "get", resources: "secrets" }, only: [], indirect }),
      })),
    ),
    ...each(
      "derive",
      roles.map(({ name, namespace }) => ({ role: name, namespace, without: "secrets" })),
    ),
    ...each(
      "complete",
      ["namespace", "user", "resource"].map((field) => ({ field })),
    ),
    ...each(
      "roles role-rules role-subjects aggregation operator-feeders lint",
      roles.map(({ name, namespace }) => ({ role: name, namespace })),
    ),
    ...each(
      "why-not",
      roles
        .filter(({ kind }) => kind === "ClusterRole")
        .map(({ name }) => ({ role: roles.find(({ selectors }) => selectors).name, candidate: name })),
    ),
    ...each("object", [...roles, ...bindings].map(refOf)),
    ...each("profile subject subject-bindings risks escalations can-apply", people),
    ...each("access", inScopes(people)),
    ...each(
      "proof",
      inScopes(people).map((params) => ({ ...params, verb: "get", resource: "pods" })),
    ),
    ...each(
      "can-i",
      inScopes(people).flatMap((params) => REQUESTS.map((request) => ({ ...params, ...request }))),
    ),
    ...each("who-can", [...inScopes(REQUESTS), ...REQUESTS.map((request) => ({ ...request, anywhere: true }))]),
    ...each(
      "compare",
      inScopes(
        [...roles, ...subjects].slice(1).map((ref) => ({
          left: `${ref.kind}/${qualifiedName(ref)}`,
          right: `${roles[0].kind}/${qualifiedName(roles[0])}`,
        })),
      ),
    ),
    ...each(
      "explain",
      people.flatMap((who) => namespaces.map((namespace) => ({ text: denial(who, namespace) }))),
    ),
  ];
  assert.deepEqual(new Set(calls.map(([name]) => name)), new Set(STATE_QUESTIONS));
  return calls;
}

/** The answer as JSON data, or the refusal. */
export function outcomeOf(about, [name, params]) {
  try {
    return JSON.parse(JSON.stringify(ask(about, name, params)));
  } catch (error) {
    if (error instanceof UserError) return { refusal: error.message };
    throw error;
  }
}
