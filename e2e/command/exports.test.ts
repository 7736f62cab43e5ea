/** Member lists and audit logs as other programs export them. */
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";
import { fileOf } from "../support/objects.ts";

describe("a member list", () => {
  const ANN = "ann@x.test";
  const run = (group, lists, ...flags) =>
    rolegraph([
      ...["who-can", "get", "pods", "-o", "json", ...flags],
      ...["-f", fileOf("teams.json", [binding("a", "view", `Group ${group}`), binding("b", "none", ANN)])],
      ...[lists].flat().flatMap((list, index) => ["--members", scratchFile(`list-${index}`, list)]),
    ]);
  const peopleIn = ({ stdout }) =>
    JSON.parse(stdout).items.flatMap(({ subject, through }) => (through ? subject.name : []));
  const entraUser = (name, extra = {}) => ({ id: name, displayName: "A B", userPrincipalName: name, ...extra });
  const oktaUser = (login, status) => ({ id: login, status, profile: { login } });
  const scimUser = { id: "1", userName: ANN, groups: [{ value: "low" }] };

  test.each([
    ["a status", "sre", `Email,Group,Status\n${ANN},sre,Active\nold@x.test,sre,Deactivated`],
    ["a negated status", "sre", `Email address;Team;Suspended\n${ANN};sre;FALSE\nold@x.test;sre;TRUE`],
    ["a nested group", "sre", `group,type,email\nsre,GROUP,low@x.test\nlow@x.test,USER,${ANN}`],
    ["several group columns", "sre", `Email,Group 1,Group 2,Group 2\n${ANN},a,,sre`],
    ["a list in a cell", "sre", `Email,Group\n${ANN},"dev, sre"`],
    ["a comma in a bound name", "Sales, North", `Email,Group\n${ANN},"Sales, North"`],
    ["a list as Python prints it", "sre", `Email,Groups\n${ANN},"['dev', 'sre']"`],
    ["addresses between spaces", "sre@x.test", `primaryEmail,Groups\n${ANN},all@x.test sre@x.test`],
    ["a count beside words", "sre", `user,GroupsCount,Groups\n${ANN},2,all sre`],
    ["a display name", "sre", `User,Email,Group\nAnn Lee,${ANN},sre`],
    ["a login that no binding names", "sre", `Login,Email,Group\nalee,${ANN},sre`],
    ["remarks in titles", "sre", `Group Email [Required],Member Email,Member Type\nsre,${ANN},USER`],
    ["a group's name and ID", "4711", `UPN,Group Name,Group ID\n${ANN},SRE team,4711`],
    ["an LDAP name", "sre", `UserPrincipalName,MemberOf\n${ANN},"CN=sre,OU=x"`],
    [
      "Entra's groups, bound by ID",
      "4711",
      {
        value: [
          { id: "4711", displayName: "SRE", members: [entraUser(ANN), entraUser("old", { accountEnabled: false })] },
        ],
      },
    ],
    [
      "Entra's users, who sign in by mail",
      "SRE",
      {
        value: [
          entraUser("a#EXT#@t", {
            mail: ANN,
            memberOf: [{ "@odata.type": "#microsoft.graph.group", id: "1", displayName: "SRE" }],
          }),
        ],
      },
    ],
    [
      "Okta's groups",
      "sre",
      { id: "g", profile: { name: "sre" }, users: [oktaUser(ANN, "ACTIVE"), oktaUser("old", "DEPROVISIONED")] },
    ],
    ...["sre", "/org/sre"].map((group) => [
      `a Keycloak realm, bound as ${group}`,
      group,
      {
        realm: "r",
        users: [true, false].map((enabled) => ({ username: enabled ? ANN : "old", enabled, groups: ["/org/sre"] })),
      },
    ]),
    [
      "SCIM with memberships on the user, and nesting",
      "sre",
      [
        { Resources: [scimUser] },
        {
          Resources: [
            { id: "top", displayName: "sre", members: [{ value: "low" }] },
            { id: "low", displayName: "on-call" },
          ],
        },
      ],
    ],
  ])("is read with %s", async (_, group, lists) => {
    const result = await run(group, lists);
    expect([peopleIn(result), JSON.parse(result.stdout).partial]).toEqual([[ANN], false]);
  });

  test("says what was taken and what was ignored", async () => {
    const { stderr } = await run("sre", `Email,Group,Desk,Status\n${ANN},sre,4,On leave\nold@x.test,sre,5,Disabled`);
    expect(stderr).toContain(
      'gave 1 user in 1 group. Users are from "Email", and groups from "Group". Ignored: "Desk". Left out as not active: old@x.test.',
    );
    expect(stderr).toContain('whether "On leave" under "Status" means active');
  });

  test("takes the prefix - for none", async () => {
    expect(peopleIn(await run("sre", `user,group\n${ANN},sre`, "--user-prefix=-", "--group-prefix=-"))).toEqual([ANN]);
  });

  const page = { totalResults: 2, Resources: [{ ...scimUser, groups: [{ display: "sre" }] }] };
  test.each([
    ["a cursor", { ...page, totalResults: undefined, nextCursor: "x" }, "goes on in a next page"],
    ["one page twice", [page, page], "has 2 users, and the files hold 1"],
    [
      "a next link",
      { "@odata.nextLink": "x", value: [{ id: "g", displayName: "sre", members: [entraUser(ANN)] }] },
      "next page",
    ],
    ["no memberships", { value: [entraUser(ANN)] }, "puts nobody in any group"],
  ])("is partial with %s", async (_, lists, cause) => {
    const { stdout, stderr } = await run("sre", lists);
    expect([JSON.parse(stdout).partial, stderr]).toEqual([true, expect.stringContaining(cause)]);
  });

  const chain = Array.from({ length: 3000 }, (_, at) => ({
    id: `g${at}`,
    displayName: `g${at}`,
    members: [{ value: at ? `g${at - 1}` : "1" }],
  }));
  test.each([
    ["PowerShell's type name", `user,MemberOf\n${ANN},System.Object[]`, /:2: A cell holds the name of a type/],
    ["LDIF", "dn: cn=sre,dc=x\nmember: uid=ann,dc=x\n", /is LDIF/],
    ["endless nesting", [{ Resources: chain }, { id: "1", userName: ANN }], /limit of 100 levels/],
  ])("is refused with %s", async (_, lists, cause) => {
    expect(await run("sre", lists)).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
  });
});

describe("an audit log", () => {
  const rolesWith = (name, verbs) =>
    fileOf(name, [role("shop/app", [rule(verbs, "core", "configmaps")]), binding("shop/app", "shop/app", "lee")]);
  const ALL = rolesWith("all-verbs.json", "get list watch create patch");
  const event = (verb, extra = {}) =>
    JSON.stringify({
      verb,
      user: { username: "lee" },
      objectRef: { resource: "configmaps", namespace: "shop" },
      responseStatus: { code: 200 },
      ...extra,
    });
  const gke = (verb) => ({
    protoPayload: {
      ...{ methodName: `io.k8s.core.v1.configmaps.${verb}`, resourceName: "core/v1/namespaces/shop/configmaps/a" },
      authenticationInfo: { principalEmail: "lee" },
    },
  });
  const flagsFor = (logs) =>
    [logs].flat().flatMap((log, index) => ["--audit-log", scratchFile(`export-${index}`, log)]);
  const usageOf = (logs) => rolegraphJson(["usage", "--as", "lee", "-n", "shop", "-f", ALL, ...flagsFor(logs)]);
  const events = [{ message: event("get") }];
  const rows = [
    [
      { field: "@message", value: event("get") },
      { field: "@ptr", value: "x" },
    ],
  ];

  test.each([
    [{ events, NextToken: "more" }, /next page/],
    [{ nextPageToken: "more", entries: [gke("get")] }, /next page/],
    [{ results: rows, status: "Running" }, /did not finish/],
    [
      { results: rows, statistics: { recordsMatched: 2 }, status: "Complete" },
      /matched 2 records, and the export holds 1/,
    ],
    [{ results: rows, statistics: { recordsMatched: 1 }, status: "Complete" }, undefined],
    [{ events, NextToken: null }, undefined],
  ])("tells whether %j is cut off, on one line or indented", async (value, cause) => {
    for (const indent of [0, 2]) {
      const { unread } = await usageOf(JSON.stringify(value, undefined, indent));
      expect(unread.map(({ reason }) => reason)).toEqual(cause ? [expect.stringMatching(cause)] : []);
    }
  });

  test("is whole with its last page", async () => {
    expect((await usageOf([{ events, nextToken: "more" }, { events }])).partial).toBe(false);
  });

  test("may come through Firehose, with control messages and zipped twice", async () => {
    const parts = [
      { messageType: "CONTROL_MESSAGE", logEvents: [{ message: "are you there" }] },
      { messageType: "DATA_MESSAGE", logEvents: events },
    ];
    for (const between of ["", "\n"]) {
      const once = Buffer.concat(parts.map((part) => gzipSync(JSON.stringify(part) + between)));
      for (const log of [once, gzipSync(once)]) expect((await usageOf(log)).log).toEqual({ requests: 1, skipped: 0 });
    }
  });

  test.each([
    ["reads, where the log has none", event("patch"), ["get", "list", "watch"], "patch"],
    ["create beside a patch on GKE", JSON.stringify([gke("patch"), gke("get")]), ["create"], "get patch"],
    ["list beside a streaming watch", event("watch", { requestURI: "/x?sendInitialEvents=true" }), ["list"], "watch"],
  ])("keeps %s, and cannot pass a change that takes it away", async (_, log, kept, left) => {
    expect((await usageOf(log)).items.find(({ name }) => name === "configmaps").kept).toEqual(kept);
    const replay = (to) => rolegraph(["diff", "-f", ALL, "--to", to, ...flagsFor(log)]);
    expect((await replay(rolesWith("fewer-verbs.json", left))).status).toBe(2);
    expect((await replay(rolesWith("fewer-verbs.json", [left, ...kept].join(" ")))).status).toBe(0);
  });
});
