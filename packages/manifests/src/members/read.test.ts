import { readFileSync } from "node:fs";
import { knownMembers, listedGroupsOf, membershipsOf, membersOf, Policy } from "@rolegraph/rbac";
import { expect, test } from "vitest";
import { readManifests } from "../read.ts";
import { readMembers } from "./read.ts";

const input = (name) => readFileSync(new URL(`../../../../e2e/inputs/members/${name}`, import.meta.url), "utf8");
const read = (texts, prefixes?) =>
  readMembers(
    [texts]
      .flat()
      .map((text, index) => ({ name: `f${index}`, text: typeof text === "string" ? text : JSON.stringify(text) })),
    prefixes,
  );
function pairsIn(texts, prefixes?) {
  const policy = new Policy(read(texts, prefixes));
  return [...knownMembers(policy)].map((user) => `${user}: ${listedGroupsOf(policy, user).join(" + ")}`);
}

test.each(
  Object.entries({
    clean: "user,group\nann,sre\nann,devs\nbob,devs\n",
    "semicolons, a title and empty rows":
      "\uFEFFsep=;\r\nMembers, Q3;\r\n;\r\nUSER;Group\r\nann;sre\r\n;\r\n ann ; devs\r\n\r\nbob;devs\r\nTotal: 3\r\n",
    "tabs and other columns": "Group Name\tDepartment\tE-Mail\nsre\tx\tann\ndevs\ty\tann\ndevs\t\tbob",
    "quotes, and a header twice": '"user","group"\n"ann","sre"\n"user","group"\n"ann","devs"\n"bob","devs"',
    "lists in a plural column": 'user,groups\nann,"sre, devs"\nbob,devs',
    "a row for each group": "group,members\nsre,ann\ndevs,ann; bob",
  }),
)("CSV with %s", (_, text) => {
  expect(pairsIn(text)).toEqual(["ann: sre + devs", "bob: devs"]);
});

test("the commas of an LDAP name separate nothing", () => {
  expect(pairsIn('user,memberOf\nann,"CN=sre,OU=x;CN=devs,OU=x"')).toEqual(["ann: CN=sre,OU=x + CN=devs,OU=x"]);
});

test.each([
  ["ann,sre\n", /no header with a user and a group column/],
  ["", /is empty/],
  ["PK\u0003\u0004\0", /not text/],
  ["title\nuser,group\nann,sre,devs", /f0:3: This row has more cells/],
  ['user,group\nann,sre\nbob,"devs\neve,sre', /f0:3: A quoted cell/],
  ["user,group\nzo\uFFFD,sre", /f0:2: .*not UTF-8/],
  [
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: aws-auth}\ndata:\n  mapRoles: nonsense",
    /f0:5: .*must hold a YAML list/,
  ],
])("%j is refused with its cause", (text, cause) => {
  expect(() => read(text)).toThrow(cause);
});

test("a row without a user is told of", () => {
  expect(read("user,group\nann,sre\n,devs").problems).toMatchObject([{ severity: "warning", source: { line: 3 } }]);
});

const USERS = {
  totalResults: 3,
  Resources: [
    { id: "1", userName: "ann" },
    { id: "2", userName: "bob" },
    { id: "3", userName: "gone", active: false },
  ],
};
const GROUPS = {
  Resources: [
    { id: "a", displayName: "sre", members: [{ value: "1", display: "Ann" }, { value: "3" }] },
    { id: "b", displayName: "staff", members: [{ value: "a", type: "Group" }, { value: "b" }, { value: "2" }] },
  ],
};

test("SCIM members are found by ID across files and nested groups, and the inactive are left out", () => {
  expect(pairsIn([GROUPS, USERS])).toEqual(["ann: sre + staff", "bob: staff"]);
  expect(read([GROUPS, USERS]).problems).toEqual([]);
});

test("an ID is never taken for a name, and a missing page makes the list partial", () => {
  expect(pairsIn(GROUPS)).toEqual(["Ann: sre + staff"]);
  expect(read(GROUPS).problems.map(({ severity }) => severity)).toEqual(["error", "error", "warning"]);
  expect(read([GROUPS, { ...USERS, totalResults: 200 }]).problems).toMatchObject([
    { severity: "error", message: expect.stringContaining("200 users") },
  ]);
});

test("prefixes go before an identity provider's names, and not before the cluster's own", () => {
  expect(
    pairsIn(["user,group\nann,sre", input("access-entries.json")], { userPrefix: "u:", groupPrefix: "g:" }),
  ).toEqual(["u:ann: g:sre", "dana: sre"]);
});

test("aws-auth counts among manifests too, with its lines, and a template fits only where it has text of its own", () => {
  for (const snapshot of [
    read(input("aws-auth.yaml")),
    readManifests([{ name: "f0", text: input("aws-auth.yaml") }]).objects,
  ]) {
    const policy = new Policy(snapshot);
    expect(["founder", "sso:ann", "ann"].map((user) => listedGroupsOf(policy, user))).toEqual([
      ["system:masters"],
      ["sre"],
      [],
    ]);
    expect(membershipsOf(policy, "sso:ann")[0].source).toEqual({ file: "f0", line: 11 });
  }
});

test("a group without a known member has unknown members, not none", () => {
  const policy = new Policy(read("apiVersion: user.openshift.io/v1\nkind: Group\nmetadata: {name: idle}\nusers: null"));
  expect([membersOf(policy, "idle"), membersOf(policy, "other")]).toEqual([undefined, undefined]);
});
