import { readFileSync } from "node:fs";
import { decodeLinkData, parseAddress } from "@rolegraph/links";
import { ask } from "@rolegraph/questions";
import { buildState } from "@rolegraph/sources";
import { expect, test } from "vitest";
import { binding } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";
import { fileOf } from "../support/objects.ts";

const INPUTS = "e2e/inputs/members";
const [RBAC, PEOPLE] = [`-f ${INPUTS}/rbac.yaml`, `-f ${INPUTS}/rbac.yaml --members ${INPUTS}/people.csv`];
const rowsOf = async (args) =>
  (await rolegraphJson(`review ${args}`)).items.map(
    ({ subject, namespace = "*", role, through = "-" }) => `${subject.name} ${namespace} ${role.name} ${through}`,
  );

test("the proof has the step from the user to the group, with its line", async () => {
  expect(await rolegraph(`can-i get secrets -n prod-shop --as alice@example.com ${PEOPLE}`)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      /alice@example.com is in Group sre +\S+people.csv:2\n +Group sre: RoleBinding prod-shop\/sre/,
    ),
  });
  expect((await rolegraphJson(`who-can get secrets -n prod-shop ${PEOPLE}`)).items).toContainEqual(
    expect.objectContaining({ subject: { kind: "User", name: "alice@example.com" }, through: "sre" }),
  );
});

test("subjects lists everyone, and no group as empty", async () => {
  const byName = Object.fromEntries(
    (await rolegraphJson(`subjects ${PEOPLE}`)).items.map((item) => [item.subject.name, item]),
  );
  expect(byName).toMatchObject({
    "alice@example.com": { groups: ["developers", "sre"], bindingCount: 0 },
    "carol@example.com": { groups: [] },
    "leaver@example.com": { unlisted: true },
    developers: { members: ["alice@example.com", "bob@example.com"] },
    vendors: { membersUnknown: true },
  });
  expect(byName.vendors).not.toHaveProperty("members");
});

test("a review has one row for each person, namespace and role", async () => {
  expect(await rowsOf(PEOPLE)).toEqual([
    "alice@example.com dev-shop edit developers",
    "alice@example.com prod-shop admin sre",
    "bob@example.com dev-shop edit developers",
    "leaver@example.com prod-shop admin -",
    "zoë@example.com * view auditors",
    "vendors * view -",
  ]);
  expect((await rowsOf(`${PEOPLE} --by namespace -n prod-*`)).map((row) => row.split(" ")[1])).toEqual([
    "*",
    "*",
    "prod-shop",
    "prod-shop",
  ]);
  expect(await rowsOf(`${PEOPLE} --unlisted`)).toEqual(["leaver@example.com prod-shop admin -"]);
});

test("a review has the last use of each role in its own namespace", async () => {
  const event = (namespace, time) =>
    JSON.stringify({
      verb: "list",
      user: { username: "alice@example.com" },
      objectRef: { resource: "pods", namespace },
      requestReceivedTimestamp: time,
    });
  const input = [event("dev-shop", "2026-03-02T10:00:00Z"), event("dev-shop", "2026-03-01T10:00:00Z")].join("\n");
  const { stdout } = await rolegraph(`review ${PEOPLE} --as alice@example.com --audit-log - -o csv`, { input });
  expect(stdout).toMatch(/"dev-shop".*"Medium".*"2026-03-02 10:00 UTC".*\r\n.*"prod-shop".*"not in the log"/);
});

test("names stay text in every form of a review", async () => {
  const members = scratchFile("odd.csv", 'user,group\n"=<img src=x>|",sre');
  const output = async (format) => (await rolegraph(`review ${RBAC} --members ${members} -o ${format}`)).stdout;
  expect(await output("html")).toMatch(/=&#60;img src=x&#62;\|.*<footer>/s);
  expect(await output("csv")).toContain(`"'=<img src=x>|"`);
  expect(await output("markdown")).toContain("`=<img src=x>\\|`");
});

test("a prefix that the list lacks is suggested, and then counts", async () => {
  const source = `-f ${fileOf("prefixed.json", [binding("sre", "view", "Group oidc:sre")])} --members ${INPUTS}/people.csv`;
  expect(await rolegraph(`can-i list pods --as alice@example.com ${source}`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("set the group prefix to oidc:"),
  });
  expect(
    await rolegraph(`can-i list pods --as id:alice@example.com ${source} --group-prefix oidc: --user-prefix id:`),
  ).toMatchObject({ status: 0, stderr: expect.stringMatching(/^note: people.csv gave 4 users in 3 groups[^\n]*\n$/) });
});

test("an access policy counts in the namespaces of its pattern", async () => {
  const source = `${RBAC} --members ${INPUTS}/access-entries.json`;
  expect(await rolegraph(`can-i list secrets -n dev-shop --as dana ${source}`)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("User dana: access entry → AmazonEKSEditPolicy in dev-*"),
  });
  expect((await rolegraph(`can-i list secrets -n default --as dana ${source}`)).status).toBe(1);
  expect(await rowsOf(`${source} --as dana`)).toEqual(["dana dev-* AmazonEKSEditPolicy -", "dana prod-shop admin sre"]);
});

test("joining a group is a gain, and the group is its cause", async () => {
  const before = `${INPUTS}/aws-auth.yaml`;
  const after = scratchFile(
    "aws-auth.yaml",
    `${readFileSync(before, "utf8")}    - {userarn: "arn:aws:iam::1:user/new", username: newcomer, groups: [system:masters]}\n`,
  );
  const { status, stdout } = await rolegraph(`diff ${RBAC} -f ${before} --change ${after} --fail-on gain -o markdown`);
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/1 subject cluster-wide gains every permission.*Group.{1,3}system:masters/s),
  ]);
  expect(await rowsOf(`${RBAC} -f ${before} --as founder`)).toEqual(["founder * cluster-admin system:masters"]);
});

test("a link carries members only on request, and otherwise says that answers about people are partial", async () => {
  const opened = async (flags) => {
    const { params } = parseAddress(new URL((await rolegraph(`link --whole ${PEOPLE}${flags}`)).stdout).hash);
    return buildState({ base: decodeLinkData(params.get("data")) });
  };
  const [bare, whole] = [await opened(""), await opened(" --with-members")];
  const verdict = (state, user) =>
    ask(state, "can-i", { user, verb: "get", resource: "secrets", namespace: "prod-shop" }).verdict;
  const slice = decodeLinkData(
    parseAddress(new URL((await rolegraph(`link --as alice@example.com ${PEOPLE}`)).stdout).hash).params.get("data"),
  );
  expect(JSON.stringify(slice)).not.toMatch(/sre|developers/);
  expect(JSON.stringify(bare.file)).not.toMatch(/alice|zoë|carol|people\.csv/);
  expect([
    verdict(whole, "alice@example.com"),
    verdict(bare, "alice@example.com"),
    verdict(bare, "system:serviceaccount:a:b"),
  ]).toEqual(["yes", "unknown", "no"]);
  expect(["access-review", "subjects", "role-list"].map((name) => ask(bare, name, {}).partial)).toEqual([
    true,
    true,
    false,
  ]);
});

test("a review that is written in batches has each row once, and its warning last", async () => {
  const people = Array.from({ length: 1003 }, (_, index) => `person-${index},sre\n`);
  const { stdout } = await rolegraph([
    ...["review", "-o", "csv", "--members", scratchFile("crowd.csv", `user,group\n${people.join("")}`)],
    ...[
      "-f",
      fileOf("crowd-roles.json", [binding("sre", "view", "Group sre")]),
      "-f",
      scratchFile("torn.yaml", "kind: Role\nrules: ["),
    ],
  ]);
  const lines = stdout.trimEnd().split("\r\n");
  expect([
    new Set(lines.filter((line) => line.includes("person-"))).size,
    lines.findIndex((line) => line.includes("Partial")),
  ]).toEqual([1003, lines.length - 1]);
});
