/** What is told in a sentence, a card or a comment agrees with the engine, and is short. */
import { objectsToYaml } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { describe, expect, test } from "vitest";
import { binding, role, rule } from "../../packages/audit/src/testing/audit.ts";
import { rolegraph, scratchFile } from "../support/command.ts";
import { stateOfText } from "../support/inputs.ts";

const stateOf = (...objects) => stateOfText(objectsToYaml(objects));
const fileOf = (name, ...objects) => scratchFile(name, objectsToYaml(objects));
const [ACCOUNT, group] = ["system:serviceaccount:shop:ci", (name) => ({ kind: "Group", name })];
const toGroup = (name, roleName, who) => ({ ...binding(name, roleName, "x"), subjects: [group(who)] });

describe("a namespace", () => {
  test("tells roles of one name apart where its accounts reach out", async () => {
    const state = await stateOf(
      role("aaa/access", [rule("get", "core", "configmaps")]),
      role("bank/access", [rule("*", "*", "*")]),
      binding("aaa/b", "aaa/access", ACCOUNT),
      binding("bank/b", "bank/access", ACCOUNT),
    );
    expect(ask(state, "namespace", { namespace: "shop" }).reachingOut.items).toMatchObject([
      { namespaces: ["aaa"], allows: "Reads ConfigMaps." },
      { namespaces: ["bank"], allows: "Can do everything." },
    ]);
  });

  test.each(["system:serviceaccounts", "system:authenticated"])("is reached by %s", async (name) => {
    const state = await stateOf(toGroup("lab/all", "edit", name));
    expect(ask(state, "namespace", { namespace: "lab" }).reachingIn.items).toMatchObject([{ subject: { name } }]);
  });

  test("lists nobody as a reader who has more, or may have", async () => {
    const state = await stateOf(
      ...["ann", "bob", "cy", ACCOUNT].map((name, at) => binding(`shop/view-${at}`, "view", name)),
      binding("shop/unknown", "undefined-role", "ann"),
      binding("root", "cluster-admin", "bob"),
      { ...binding("shop/admin", "admin", "x"), subjects: [{ kind: "User", name: ACCOUNT }] },
    );
    const { items } = ask(state, "namespace", { namespace: "shop" }).holders;
    expect(
      Object.fromEntries(items.map(({ subject, level, unknown }) => [subject.name, unknown ? "?" : level])),
    ).toEqual({
      ann: "?",
      bob: "administer",
      ci: "administer",
      cy: "read",
    });
  });
});

test("a review by group has a person under each group that gives the role", async () => {
  const file = fileOf("groups.yaml", toGroup("shop/a", "edit", "dev"), toGroup("shop/b", "edit", "oncall"));
  const people = scratchFile("both.csv", "user,group\nann,dev\nann,oncall\n");
  const { stdout } = await rolegraph(`review -f ${file} --members ${people} --by group -n shop -o html`);
  expect(stdout).toMatch(/Filtered to the namespaces shop.*>dev<\/th>.*ann.*>oncall<\/th>.*ann/s);
});

test("the table of who can names the request, and has those who list", async () => {
  const file = fileOf("listers.yaml", role("lister", [rule("list", "core", "secrets")]), binding("l", "lister", "ann"));
  expect((await rolegraph(`who-can get secrets -n shop -f ${file} -o csv`)).stdout).toMatch(
    /"get secrets in namespace shop".*"ann",.*"list secrets in namespace shop, which has the same effect"/s,
  );
});

test("the groups that are given for a log do not count for its accounts", async () => {
  const state = await stateOf(toGroup("admins", "cluster-admin", "sre"));
  const text = ["ann", ACCOUNT].map(
    (user) => `User "${user}" cannot get resource "pods" in API group "" in the namespace "shop"`,
  );
  const { items } = ask(state, "explain", { text: text.join("\n"), group: "sre" });
  expect(items.map(({ verdict }) => verdict)).toEqual(["yes", "no"]);
});

describe("a change of a team's binding", () => {
  const change = (roleName, who, flags) =>
    rolegraph(
      `diff -f ${fileOf("badgers.yaml", toGroup("shop/team", "admin", "badgers"))} --to ${fileOf("new.yaml", toGroup("shop/team", roleName, who))} ${flags}`,
    );

  test.each(["markdown", "table"])("is told as a reviewer would, as %s", async (format) => {
    const { stdout } = await change("admin", "otters", `--fail-on risk -o ${format}`);
    expect(stdout.replaceAll("`", "").split("\n")[0]).toContain(
      "Group otters replaces Group badgers as admin of shop: they can read Secrets, run pods",
    );
    expect(stdout).toContain("take control of a node");
    expect(stdout.length).toBeLessThan(1200);
  });

  test("keeps its risks in the comment where everyone gets the role", async () => {
    expect((await change("edit", "system:authenticated", "-o markdown")).stdout).toMatch(
      /New paths and risks[^]*Can run pods/,
    );
  });

  test("fails from the severity that is named", async () => {
    const statuses = [];
    for (const word of ["High", "medium", "low"])
      statuses.push((await change("admin", "otters", `--fail-on ${word}`)).status);
    expect(statuses).toEqual([0, 1, 1]);
    expect((await rolegraph("risks --demo --fail-on high")).status).toBe(1);
  });
});

test("one finding that occurs many times is said once, with its count", async () => {
  const file = fileOf(
    "many.yaml",
    ...Array.from({ length: 40 }, (_, at) => role(`r${at}`, [rule("get", "core", "pod")])),
  );
  const told = async (flags) => (await rolegraph(`lint -f ${file} --ignore unused-role${flags}`)).stdout;
  expect(await told("")).toMatch(/^[^[]*\[unknown-resource\][^[]*And 39 more like it[^[]*$/);
  expect((await told(" -o wide")).match(/\[unknown-resource\]/g)).toHaveLength(40);
});
