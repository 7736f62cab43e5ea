/** Causes of denials that people report, in the words of the programs that met them. */
import { execFileSync } from "node:child_process";
import { objectsToYaml, readManifests } from "@rolegraph/manifests";
import { formatCommand, formatRule } from "@rolegraph/rbac";
import { expect, test } from "vitest";
import { hookBeforeAccount } from "../../packages/audit/src/findings/rules/hook-before-account.ts";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";

const BOT = "system:serviceaccount:shop:bot";
const sourceOf = (objects) => [
  "-f",
  scratchFile("causes.yaml", typeof objects === "string" ? objects : objectsToYaml([role("filler"), ...objects])),
];
const explain = (text, objects = [], ...flags) =>
  rolegraphJson(["explain", "-", ...sourceOf(objects), ...flags], { input: text });
const refusal = (user, namespace, resource = "pods") =>
  `User "${user}" cannot list resource "${resource}" in API group "" in the namespace "${namespace}"`;
const PODS = rule("list", "core", "pods");

test.each([
  [
    "a binding beside the account",
    [role("depot/r", [PODS]), binding("shop/b", "shop/r", "shop/bot")],
    refusal(BOT, "depot"),
    "other-namespace",
  ],
  [
    "a role beside the account",
    [role("shop/r", [PODS]), binding("depot/b", "depot/r", "shop/bot")],
    refusal(BOT, "depot"),
    "other-namespace",
  ],
  ["a user in other capitals", [binding("b", "view", "ann@x.test")], refusal("Ann@X.test", "shop"), "letter-case"],
  [
    "a group in other capitals",
    [binding("b", "cluster-admin", "Group sre")],
    'clusterroles.rbac.authorization.k8s.io "r" is forbidden: user "ann" (groups=["SRE"]) is attempting to grant RBAC permissions not currently held:\n{APIGroups:["*"], Resources:["*"], Verbs:["*"]}',
    "letter-case",
  ],
])("%s is mended where it is wrong", async (_, objects, text, cause) => {
  const { items, yaml } = await explain(text, objects);
  expect(items[0].diagnoses.map((each) => each.cause)).toEqual([cause]);
  expect(yaml).not.toContain("-access-");
  expect((await explain(text, `${objectsToYaml(objects)}---\n${yaml}`)).items[0].verdict).toBe("yes");
});

test("a group's spelling that has members stays bound when another spelling is mended", async () => {
  const members = scratchFile("people.csv", "user,group\nann,shop-team\ndi,Shop-Team\n");
  const objects = [binding("shop/team", "view", "Group shop-team")];
  const { items, yaml } = await explain(refusal("di", "shop"), objects, "--members", members);
  expect(items[0].diagnoses.map(({ cause }) => cause)).toEqual(["letter-case"]);
  const [{ subjects }] = readManifests([{ name: "fix", text: yaml }]).objects.bindings;
  expect(subjects.map(({ name }) => name)).toEqual(["shop-team", "Shop-Team"]);
});

const WEBHOOK = 'admission webhook "validate-policy.kyverno.svc" denied the request: path: spec.rules[0].generate..: ';
test.each([
  [
    `${WEBHOOK}${BOT} does not have permissions to 'create' resource networking.k8s.io/v1/NetworkPolicy//{{ request.namespace }}. Grant`,
    "create on networkpolicies (networking.k8s.io) in *",
  ],
  [`${WEBHOOK}${BOT} does not have permissions to 'get' resource v1/Secret//depot. Grant`, "get on secrets in depot"],
  [
    `${WEBHOOK}${BOT} requires permissions list,get for resource x.test/v1beta1/Proxy in namespace depot`,
    "list, get on proxies (x.test) in depot",
  ],
  [
    `${WEBHOOK}additional privileges are required for the service account '${BOT}': cannot update/v1/Service/status in namespace\n`,
    "update on services/status in *",
  ],
  [`${WEBHOOK}pods is forbidden: ${refusal(BOT, "depot")}`, "list on pods in depot"],
  [
    `Forbidden (user=${BOT}, verb=get, resource=deployments, subresource=own-metrics)`,
    "get on deployments/own-metrics (apps) in *",
  ],
  [`Forbidden (user=${BOT}, verb=get, resource=, subresource=)`, "get on /metrics in *"],
  [refusal(BOT, "depot").replace(/"([^"]*)"/g, "„$1“"), "list on pods in depot"],
  [
    refusal(BOT, "nginx", "nodes").replaceAll('"', "\\").replace("nodes", "resourcequotas"),
    "list on resourcequotas in nginx",
  ],
  [
    `leases.coordination.k8s.io lock is forbidden: User ${BOT} cannot get resource leases in API group coordination.k8s.io in the namespace depot.`,
    'get on leases (coordination.k8s.io) named "lock" in depot',
  ],
  [`User ${BOT} cannot list resource nodes in API group at the cluster scope`, "list on nodes in *"],
  [
    `clusterroles.rbac.authorization.k8s.io r is forbidden: user ${BOT} (groups=[a b]) is attempting to grant RBAC permissions not currently held:\n{APIGroups:[], Resources:[nodes], Verbs:[get list]}`,
    "get, list on nodes in *",
  ],
])("%s", async (text, needs) => {
  const { items } = await explain(text);
  expect(
    items.map(({ user, rules, namespace = "*", diagnoses }) => [
      user,
      `${rules.map(formatRule)} in ${namespace}`,
      diagnoses,
    ]),
  ).toEqual([[BOT, needs, []]]);
});

test("a pod without its account is traced to a hook's order, or to the account", async () => {
  const causeIn = async (objects) =>
    (await explain('pods "m-" is forbidden: error looking up service account shop/migrate: not found', objects))
      .items[0].diagnoses[0];
  expect((await causeIn(hookBeforeAccount.bad)).cause).toBe("hook-order");
  expect((await causeIn([])).fix).toMatch(/^Create the account/);
});

test.each(["a\u001Bb", "a\tb", "a\u0085b", "a\u202Eb", "a\u2028b", "a\u007F'\\7"])(
  "the name %j stays itself in printed YAML and commands",
  async (name) => {
    const input = refusal(
      JSON.stringify(name)
        .slice(1, -1)
        .replace(/[\u007F-\uFFFF]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`),
      "shop",
    );
    for (const format of ["yaml", "table"]) {
      const { stdout } = await rolegraph(["explain", "-", ...sourceOf([]), "-o", format], { input });
      const text = stdout.slice(stdout.indexOf("apiVersion:")).split("\n\n")[0];
      expect(readManifests([{ name: "out", text }]).objects.bindings[0].subjects[0].name).toBe(name);
    }
    const line = formatCommand("printf", "%s", name);
    expect([line, execFileSync("bash", ["-c", line], { encoding: "utf8" })]).toEqual([
      expect.stringMatching(/^[ -~]+$/),
      name,
    ]);
  },
);

test("what Kubernetes 1.35 to 1.37 serve and check is no mistake, and the name * of groups is a wildcard", async () => {
  const as = (resources, names) => rule("impersonate:user-info", "authentication.k8s.io", resources, names);
  const source = sourceOf([
    role("newer", [
      rule("get", "scheduling.k8s.io", "workloads podgroups podgroups/status"),
      rule("update", "resource.k8s.io", "devicetaintrules/status"),
      rule("attest", "authentication.k8s.io", "admissionReviewAPIGroups", "*"),
      rule("get", "kueue.x-k8s.io", "workloads"),
      ...[as("users", "guest"), as("groups", "*")],
      rule("impersonate-on:user-info:create", "rbac.authorization.k8s.io", "clusterrolebindings"),
    ]),
    ...[
      binding("front", "newer", "front"),
      binding("filler", "filler", "x"),
      binding("sre", "cluster-admin", "Group sre"),
    ],
  ]);
  expect((await rolegraphJson(["lint", ...source])).items).toEqual([]);
  expect((await rolegraph(["can-i", "get", "podgroup", "--as", "front", ...source])).status).toBe(0);
  expect((await rolegraph(["escalations", ...source])).stdout).toContain("User front can become cluster-admin");
});

test.each([
  ["\0GITCRYPT\0abc", "git-crypt has encrypted it"],
  ["kind: Role\nmetadata:\n  name: {{ .Env.NAME }}\n  {{ if .X }}\n", "with the tool that it is for"],
  ["kind: Role\nmetadata:\n  name: {{ .Release.Name }}\n  {{ if .X }}\n", "unrendered Helm template"],
])("the file %j is named for what it is", async (text, cause) => {
  expect((await rolegraph(["lint", ...sourceOf(text)])).stderr).toContain(cause);
});
