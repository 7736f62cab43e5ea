import { readdirSync } from "node:fs";
import path from "node:path";
import { ask } from "@rolegraph/questions";
import { expect, test } from "vitest";
import { rolegraph, spawnRolegraph } from "../support/command.ts";
import { inputPath, inputText, stateOfText } from "../support/inputs.ts";

const DEPLOYER = "system:serviceaccount:shop:deployer";
const empty = await stateOfText("");
const needing = (user, request, extra = {}) => ({ user, request, ...extra });

const SPECIAL = {
  "backslash-a": { user: "CORP\\alice" },
  "backslash-n": { user: "CORP\\nina" },
  gke: {
    kind: "request",
    text: expect.stringContaining("permission(s)"),
    explanation: expect.stringContaining("Cloud IAM"),
  },
  "gke-warden": { kind: "other", text: expect.stringContaining("Warden"), rules: [] },
  kubelet: {
    request: { verb: "get", resource: "nodes", subresource: "pods" },
    explanation: expect.stringContaining("nodes/proxy"),
  },
  kubectl: needing("kim", { verb: "list", resource: "pods", namespace: "shop" }),
  "kubelet-old": { request: { verb: "get", resource: "nodes", subresource: "proxy" } },
  signer: needing("ann", { verb: "approve", resource: "signers", name: "example.com/s" }),
};
const USUAL = needing(DEPLOYER, {
  verb: "patch",
  group: "apps",
  resource: "deployments",
  name: "web",
  namespace: "shop",
});

test.each(readdirSync(inputPath("denials")))("the denial in %s is read", (file) => {
  const { items } = ask(empty, "explain", { text: inputText(`denials/${file}`), user: "ann" });
  expect(items).toMatchObject([SPECIAL[path.parse(file).name] ?? USUAL]);
});

async function explained(name, params = {}) {
  const [manifests, text] = ["yaml", "log"].map((suffix) => inputText(`reports/${name}.${suffix}`));
  const answer = ask(await stateOfText(manifests), "explain", { text, ...params });
  const after = ask(await stateOfText(manifests, answer.yaml ?? ""), "explain", { text, ...params });
  return { ...answer, item: answer.items[0], verdictAfter: after.items[0].verdict };
}

test.each([
  ["binding-names-other-account", {}, ["other-subject"], "name: rel-copier"],
  ["role-lacks-aggregation-label", {}, ["aggregation-label"], "name: books-view"],
  ["role-pinned-to-passing-name", {}, ["passing-name"], "credential-id]\n    verbs"],
  ["escalation-message-grants-nonsense", { namespace: "shop" }, ["no-such-resource"], "lead-access"],
  ["informer-watch-denial-refused", { user: "system:serviceaccount:ops:ctl" }, [], "verbs: [watch]"],
  ["kubelet-denial-refused", {}, [], "nodes/stats"],
  ["old-escalation-called-not-rbac", {}, [], "name: ann@example.com"],
  [
    "signer-denial-called-not-rbac",
    { user: "system:serviceaccount:pki:approver" },
    [],
    "kubernetes.io/kubelet-serving",
  ],
])("%s is fixed at its cause", async (name, params, causes, offered) => {
  const { item, yaml, verdictAfter } = await explained(name, params);
  expect(item.diagnoses.map(({ cause }) => cause)).toEqual(causes);
  expect(yaml).toContain(offered);
  expect([item.verdict, verdictAfter]).toEqual(["no", "yes"]);
});

test.each([
  ["anonymous-gets-a-grant", { diagnoses: [{ cause: "anonymous" }] }, []],
  ["roleref-message-refused", { kind: "invalid", explanation: expect.stringContaining("reconcile") }, []],
  [
    "workload-omits-account",
    { diagnoses: [{ cause: "default-account" }] },
    ["kubectl set serviceaccount deployment/ip-keeper ip-keeper -n net"],
  ],
])("%s gets no grant", async (name, item, commands) => {
  expect(await explained(name)).toMatchObject({ item, commands, yaml: undefined });
});

test("a framed denial is an RBAC denial", async () => {
  const { item } = await explained("wrapped-denial-called-not-rbac");
  expect(item).toMatchObject({ kind: "request", nearMisses: [{ cause: "missing-role" }] });
});

test("-o yaml tells the cause beside the manifests", async () => {
  const [manifests, log] = ["yaml", "log"].map((suffix) => inputPath(`reports/anonymous-gets-a-grant.${suffix}`));
  const { stdout, stderr } = await rolegraph(["explain", "-f", manifests, log, "-o", "yaml"]);
  expect([stdout, stderr]).toEqual(["", expect.stringContaining("sent no credentials")]);
});

test.each([
  ["an accent", 'pods is forbidden: User "câline" cannot get resource "pods" in API group "" in the namespace "shop"'],
  [
    "curly quotes",
    "pods is forbidden: User “câline” cannot get resource “pods” in API group “” in the namespace “shop”",
  ],
])("the built command reads a denial with %s as the library does", async (_, text) => {
  const { items } = JSON.parse((await spawnRolegraph("explain --defaults 1.34 -o json", { input: text })).stdout);
  expect(items).toMatchObject([{ user: "câline" }]);
  expect(items).toEqual(JSON.parse(JSON.stringify(ask(empty, "explain", { text }).items)));
});

test("the built command repairs curly quotes and long dashes as the library does", async () => {
  const text = [
    "apiVersion: rbac.authorization.k8s.io/v1",
    "kind: ClusterRole",
    "metadata: {name: pasted}",
    "rules:",
    "– apiGroups: [“”]",
    "  resources: [“pods”]",
    "  verbs: [“get”]",
  ].join("\n");
  const { items } = JSON.parse((await spawnRolegraph("roles pasted -f - -o json", { input: text })).stdout);
  expect(JSON.stringify(items)).toContain('"resources":["pods"]');
  const [role] = ask(await stateOfText(text), "roles", { role: "pasted" }).items;
  expect(items[0].rules).toEqual(role.rules);
});
