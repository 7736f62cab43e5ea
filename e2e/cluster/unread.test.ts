/** With any one kind or namespace unreadable, each claim is still true of the whole cluster or says what it could not see. */
import { loadKubeconfig, loadSnapshot } from "@rolegraph/cluster";
import { objectsToYaml, readManifests } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { keyOf } from "@rolegraph/rbac";
import { buildState, changeOf, compareWithChange } from "@rolegraph/sources";
import { expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { callsAbout, outcomeOf } from "../support/calls.ts";
import { policyText } from "../support/checks.ts";
import { rolegraph, scratchFile, serve } from "../support/command.ts";
import { send } from "../support/http.ts";
import { checkLinksOf } from "../support/link-law.ts";
import { NAMESPACES, partialCluster, READERS } from "../support/partial-cluster.ts";
import { planeForFile } from "../support/plane.ts";

const plane = await planeForFile();
const kubeconfigOf = await partialCluster(plane);
const stateFor = async (kubeconfig) =>
  buildState({ base: { snapshot: await loadSnapshot(loadKubeconfig(kubeconfig).contexts[0], "all", { env: {} }) } });
const whole = await stateFor(plane.kubeconfig("explorer"));
// The readers' own roles and users are scaffolding, and all alike.
const calls = callsAbout(whole, NAMESPACES).filter((call) => !/\bno-(?!depot)/.test(JSON.stringify(call)));
const truths = calls.map((call) => outcomeOf(whole, call));

const LOCAL_CHANGE = [role("shop/new", [rule("list", "core", "pods")]), binding("shop/new", "shop/new", "bob")];
const WIDE_CHANGE = [
  role("wider", [rule("delete", "core", "pods")], { labels: { to: "support" } }),
  binding("depot/new", "support", "bob"),
];
const changeWith = (objects) =>
  changeOf(readManifests([{ name: "change.yaml", text: objectsToYaml(objects) }]), { method: "apply" }, []);
const isAboutChange = ([name]) => /^diff|apply$/.test(name);

/** Hints suggest where to look. They claim nothing, so fewer of them is no error. */
const claimsOf = (answer) =>
  JSON.stringify(answer, (key, value) =>
    ["notes", "meant", "gaps"].includes(key) || (key === "nearMisses" && !value[0]?.reason) ? undefined : value,
  );

function checkAnswer(call, seen, truth) {
  const where = JSON.stringify(call);
  if (seen.refusal) return seen.refusal.includes("may exist") || expect(seen, where).toEqual(truth);
  if (seen.unread.length === 0) expect(JSON.parse(claimsOf(seen)), where).toEqual(JSON.parse(claimsOf(truth)));
  expect(seen.partial, where).toBe(seen.unread.length > 0);
  // Even in a partial answer, a verdict other than "unknown" and a finding are claims of their own.
  if (["yes", "no"].includes(seen.verdict)) expect(seen.verdict, where).toBe(truth.verdict);
  if (call[0] !== "lint") return;
  const keyOfFinding = ({ rule: name, object }) => `${name} ${keyOf(object)}`;
  expect(truth.items.map(keyOfFinding), where).toEqual(expect.arrayContaining(seen.items.map(keyOfFinding)));
  for (const { message } of seen.items.filter((each) => each.message.includes("already has")))
    expect(truth.items.map((each) => each.message)).toContain(message);
}

test.each(READERS)("every answer to the reader %s is true or names what is unread", async (reader) => {
  const state = await stateFor(kubeconfigOf(reader));
  expect(state.policy.snapshot.gaps).not.toEqual([]);
  calls.forEach((call, at) => checkAnswer(call, outcomeOf(state, call), truths[at]));
  for (const change of [LOCAL_CHANGE, WIDE_CHANGE].map(changeWith)) {
    const [seen, truth] = [compareWithChange(state, change), compareWithChange(whole, change)];
    for (const call of calls.filter((each) => isAboutChange(each) || each[0] === "access"))
      checkAnswer(call, outcomeOf(seen, call), outcomeOf(truth, call));
  }
});

test.each([
  ["workloads", "who-can", { verb: "get", resource: "secrets", anywhere: true }, []],
  ["workloads", "can-i", { user: "ann", verb: "get", resource: "pods" }, []],
  ["workloads", "subject", { user: "ann" }, []],
  ["namespaces", "aggregation", { role: "support" }, []],
  ["clusterrolebindings", "role-rules", { role: "support" }, []],
  ["depot", "can-i", { user: "ann", verb: "get", resource: "secrets", namespace: "shop" }, []],
  ["depot", "can-i", { user: "ann", verb: "get", resource: "secrets", namespace: "depot" }, ["rolebindings"]],
  ["shop-admin", "aggregation", { role: "nodes", namespace: "shop" }, []],
  ["roles", "access", { group: "helpdesk", namespace: "shop" }, []],
  ["roles", "access", { user: "ann", namespace: "shop" }, ["roles"]],
  ["serviceaccounts", "escalations", {}, ["serviceaccounts"]],
])("for the reader %s, %s %j has %j unread", async (reader, name, params, lists) => {
  const { unread } = ask(await stateFor(kubeconfigOf(reader)), name, params);
  expect(unread.map(({ resource }) => resource)).toEqual(lists);
});

test("links to a live cluster give the sender's answers, whole or partly read", async () => {
  expect(await checkLinksOf(whole, ["shop"])).toContain("access");
  expect(await checkLinksOf(await stateFor(kubeconfigOf("depot")), ["depot"])).toContain("who-can");
});

const asAdmin = (args) => rolegraph(args, { env: { KUBECONFIG: kubeconfigOf("shop-admin") } });

test.each([
  ["roles", /KIND/],
  ["access --as bob", /No permission among what could be read/],
  ["access --as ann -o csv", /Partial: Rolegraph could not read clusterrolebindings/],
  ["who-can get secrets", /^At least \d+ subjects? may/],
  ["can-i get secrets --as bob", /^unknown/],
  ["lint --ignore cluster-scope-unreachable", /^No finding among what could be read/],
  ["lint -o github", /::warning title=partial::/],
  ["risks", /^No risk among what could be read/],
  ["risks -o sarif", /"ruleId": "not-analysed"/],
  [
    `check --policy ${scratchFile("unread-policy.yaml", policyText({ can: { verbs: "bind", resources: "roles" }, only: [] }))}`,
    /Of 1 check, 1 is unknown/,
  ],
  ["check --init", /# The lists may lack holders.*\n# +\w+/],
  ["escalations", /No path among what could be read/],
  ["compare user/ann user/bob", /No rule among what could be read/],
  ["diff --delete role/shop/nodes -o markdown", /RBAC: unknown[^]*Among what could be read[^]*#### Not analysed/],
  ["can-apply --who --delete role/shop/nodes", /^At least \d+ subjects? may apply/],
])("for an admin of one namespace, %s says what it could not see and exits with 2", async (args, words) => {
  expect(await asAdmin(args)).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(words),
    stderr: expect.stringContaining("This answer is partial"),
  });
});

test("what that admin could read in full stays certain", async () => {
  expect(await asAdmin("roles nodes -n shop")).toMatchObject({ status: 0, stderr: "" });
  expect((await asAdmin("can-i list pods --as ann")).status).toBe(0);
});

test("HTTP says the same", async () => {
  const server = await serve(["--kubeconfig", kubeconfigOf("serviceaccounts")]);
  const get = async (route) => (await send(`${server.url}api/v1/contexts/test/${route}`)).json();
  const answers = [await get("escalations"), await get("who-can?verb=get&resource=pods")];
  await server.stop();
  expect(answers).toMatchObject([
    { partial: true, unread: [{ resource: "serviceaccounts", reason: "listing them in all namespaces is forbidden" }] },
    { partial: false, unread: [] },
  ]);
});
