import { chmodSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { writeAll } from "@rolegraph/inputs/write-file";
import { expect, test } from "vitest";
import { allowed, bound, deployment, guarded } from "../../packages/audit/src/testing/operators.ts";
import { policyText } from "../support/checks.ts";
import { rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";
import { yaml } from "../support/gitops.ts";
import { scratchRepository } from "../support/repository.ts";

const TEAM = `# The shop's team
apiVersion: v1
kind: Namespace
metadata:
  name: shop   # since 2019
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: team, namespace: shop}
roleRef:
  kind: ClusterRole
  name: edit # agreed in review
subjects:
- {kind: User, name: ann}
`;
const AGENT = yaml(guarded("ops"), deployment("ops/agent", "agent"), bound("ops/agent", "cluster-admin"));
const titlesOf = async (args, cwd) => (await rolegraphJson(`fix ${args}`, { cwd })).items.map(({ title }) => title);
const secretsOfShop = { verbs: "get", resources: "secrets", namespaces: ["shop"] };
const policyFile = (...checks) => scratchFile("fix-policy.yaml", policyText(...checks));

test("git applies the patch, comments stay, and a second plan is empty", async () => {
  const { cwd, git } = scratchRepository({ "my deploy/team.yaml": TEAM, "my deploy/agent.yaml": AGENT });
  const { stdout, status } = await rolegraph("fix -f . -o patch", { cwd });
  git("apply", scratchFile("fix.patch", stdout));
  expect([status, readFileSync(path.join(cwd, "my deploy/team.yaml"), "utf8")]).toEqual([
    0,
    TEAM.replace("2019\n", "2019\n  labels:\n    pod-security.kubernetes.io/enforce: baseline\n"),
  ]);
  expect(await titlesOf("-f .", cwd)).toEqual([]);
});

test("for a check it binds a copy of the role, and breaks no other check", async () => {
  const { cwd } = scratchRepository({ "team.yaml": TEAM });
  const never = { name: "never", can: secretsOfShop, never: ["User/ann"] };
  const must = { name: "must", can: secretsOfShop, must: ["User/ann"] };
  expect(await rolegraphJson(`fix -f . --policy ${policyFile(never, must)}`, { cwd })).toMatchObject({
    items: [],
    stuck: 1,
  });
  expect((await rolegraph(`fix -f . --policy ${policyFile(never)} --write`, { cwd })).stdout).toMatch(
    /bind a copy of edit without get on secrets.*User ann loses get on secrets in shop. Nobody gains access/s,
  );
  expect(readFileSync(path.join(cwd, "team.yaml"), "utf8")).toContain("name: edit-limited # agreed in review");
  expect((await rolegraph(`check -f . --policy ${policyFile(never)}`, { cwd })).status).toBe(0);
  expect((await rolegraph("can-i create deployments -n shop --as ann -f .", { cwd })).status).toBe(0);
});

test("an edit can be left out, and an id that the plan lacks is refused", async () => {
  const { items } = await rolegraphJson("fix --demo");
  const rest = await rolegraphJson(`fix --demo --skip ${items[1].id}`);
  expect([rest.items[1].skipped, rest.stuck]).toEqual([true, 2]);
  expect(await rolegraph("fix --demo --skip gone")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no edit gone"),
  });
});

test("someone who has left loses their binding before anybody else loses anything", async () => {
  const { cwd } = scratchRepository({ "a.yaml": yaml(bound("ann", "cluster-admin"), bound("gone", "cluster-admin")) });
  expect(await titlesOf(`-f . --members ${scratchFile("left.csv", "user,group\nann,sre")}`, cwd)).toEqual([
    "Take User gone, which is in no member list, out of ClusterRoleBinding gone-cluster-admin",
  ]);
});

test("only a log that covers an add-on lets it lose a rule, and the plan says what would have been refused", async () => {
  const operator = yaml(deployment("ops/op", "op"), ...allowed("ops/op", "get create", "pods"));
  const { cwd } = scratchRepository({ "a.yaml": AGENT, "op.yaml": operator });
  const logOf = (verb) => {
    const event = {
      kind: "Event",
      apiVersion: "audit.k8s.io/v1",
      stage: "ResponseComplete",
      verb,
      requestReceivedTimestamp: "2026-01-01T00:00:00Z",
    };
    const rest = {
      user: { username: "system:serviceaccount:ops:op" },
      objectRef: { resource: "pods", namespace: "ops" },
      responseStatus: { code: 200 },
    };
    return scratchFile("fix-audit.log", { ...event, ...rest });
  };
  expect((await rolegraphJson("fix -f .", { cwd })).remaining.items).toContainEqual(
    expect.objectContaining({ type: "add-on", message: expect.stringContaining("can run a pod") }),
  );
  expect(await titlesOf(`-f . --audit-log ${logOf("create")}`, cwd)).toEqual([]);
  expect(await rolegraphJson(`fix -f . --audit-log ${logOf("get")}`, { cwd })).toMatchObject({
    items: [{ title: expect.stringMatching(/^Take create on pods out of/), refused: { total: 0 } }],
    log: { requests: 1 },
  });
});

test("every definition of an object is edited", async () => {
  const { cwd } = scratchRepository({ "a.yaml": TEAM, "b.yaml": TEAM, "agent.yaml": AGENT });
  await rolegraph("fix -f . --write", { cwd });
  expect(await titlesOf("-f .", cwd)).toEqual([]);
});

test("no file is written if one has changed since it was read", () => {
  const { cwd } = scratchRepository({ a: "1", b: "2" });
  const files = (before) =>
    ["a", "b"].map((name, at) => ({ name: path.join(cwd, name), before: before[at], after: "new" }));
  expect(() => writeAll(files(["1", "other"]), Date.now() + 1)).toThrow(/b has changed since it was read/);
  const readAt = Date.now() - 1000;
  chmodSync(path.join(cwd, "a"), 0o600);
  expect(() => writeAll(files(["1", "2"]), readAt)).toThrow(/a has changed/);
  expect([readdirSync(cwd).sort(), readFileSync(path.join(cwd, "a"), "utf8")]).toEqual([[".git", "a", "b"], "1"]);
});

test("a fix of lint, and of explain, says who gains", async () => {
  const { stdout } = await rolegraph("lint --demo");
  expect(stdout).toMatch(/With that: Group support gains .* in checkout/);
  const denial = 'User "ann" cannot get resource "secrets" in API group "" in the namespace "shop"';
  expect((await rolegraphJson(["explain", denial, "--demo"])).effect.sentence).toBe(
    "User ann gains get on secrets in shop.",
  );
});

test("a control passes, fails or needs a person, and its report names what it is of", async () => {
  const approver = allowed("eve", "update", "certificatesigningrequests.certificates.k8s.io/approval");
  const { cwd } = scratchRepository({ "a.yaml": yaml(...approver, ...allowed("<b>", "list", "secrets")) });
  const statuses = async (flags = "") =>
    Object.fromEntries(
      (await rolegraphJson(`risks --by control -f a.yaml${flags}`, { cwd })).items.map(({ control, status }) => [
        control,
        status,
      ]),
    );
  expect(await statuses()).toMatchObject({
    "5.1.1": "pass",
    "5.1.2": "fail",
    "5.1.7": "manual",
    "5.1.11": "manual",
    "5.1.13": "pass",
  });
  await rolegraph("risks -f a.yaml --write-baseline b.json", { cwd });
  expect(await statuses(" --baseline b.json")).toMatchObject({ "5.1.2": "pass" });
  expect(Object.values(await statuses(` -f ${scratchFile("broken.yaml", "kind: Role\nrules: [")}`))).not.toContain(
    "pass",
  );
  const page = (await rolegraph("risks -f a.yaml --ignore wildcard -o html", { cwd })).stdout;
  expect(page).toMatch(/Source: a.yaml, as of \d{4}.*ignored rules: wildcard.*&#60;b&#62;/s);
  expect((await rolegraph("risks -f a.yaml -o csv", { cwd })).stdout).toContain("read-secrets");
});
