/** What was not looked at must never end in a clean answer and status 0. */
import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import { formatBaseline } from "@rolegraph/audit";
import { objectsToYaml, writeSnapshotFile } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { describe, expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { inTurn, rolegraph, rolegraphJson, SCRATCH, scratchFile } from "../support/command.ts";
import { stateOfText } from "../support/inputs.ts";
import { fileOf } from "../support/objects.ts";

const SHOP = [binding("shop/devs", "edit", "ann"), binding("team-a/devs", "edit", "ann")];
const shop = await stateOfText(objectsToYaml(SHOP));

describe.each([
  ["who-can", { verb: "get", resource: "secrets" }],
  ["can-i", { user: "ann", verb: "get", resource: "secrets" }],
  ["access", { user: "ann" }],
  ["compare", { left: "user/ann", right: "user/bob" }],
])("%s", (question, params) => {
  const about = (namespace) => ask(shop, question, { ...params, namespace });

  test("is partial for a misspelt namespace, and whole for one that manifests just do not mention", () => {
    expect(["shpo", "shop", "team-b", "elsewhere"].map((namespace) => about(namespace).partial)).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });

  test.each(["sh*", "Shop", "shop,team-a"])("refuses the namespace %s", (namespace) => {
    expect(() => about(namespace)).toThrow(expect.objectContaining({ hint: expect.stringContaining("shop") }));
  });
});

test("the command ends with 2 for a misspelt namespace, a kustomization, and two contexts", async () => {
  const file = fileOf("shop.json", SHOP);
  const folder = path.join(SCRATCH, "overlay");
  mkdirSync(folder);
  fileOf("overlay/shop.json", SHOP);
  scratchFile("overlay/kustomization.yaml", "namespace: prod\nresources: [shop.json]\n");
  const runs = await inTurn(
    [`who-can get secrets -n shpo -f ${file}`, `risks -f ${folder}`, "roles --context a --context b"],
    (args) => rolegraph(args),
  );
  expect(runs).toMatchObject(
    ["Did you mean shop?", "Add --render", "given twice"].map((words) => ({
      status: 2,
      stderr: expect.stringContaining(words),
    })),
  );
});

test("a state does not differ from itself over any base", async () => {
  const base = scratchFile("base.json", writeSnapshotFile(shop.file));
  const file = fileOf("same.json", [binding("viewers", "view", "bob")]);
  expect((await rolegraphJson(`diff --base ${base} -f ${file} --to ${file}`)).items).toEqual([]);
});

describe("a baseline", async () => {
  const INDIRECT = [
    binding("ops/devs", "edit", "ann"),
    binding("root", "cluster-admin", "ops/root"),
    role("hooks", [rule("patch", "admissionregistration.k8s.io", "mutatingwebhookconfigurations", "own")]),
    binding("hooks", "hooks", "bob"),
  ];
  const WORSE = [
    ...INDIRECT,
    binding("ann", "cluster-admin", "ann"),
    role("hooks", [rule("patch", "admissionregistration.k8s.io", "mutatingwebhookconfigurations")]),
  ];
  const [before, after] = await Promise.all([INDIRECT, WORSE].map((objects) => stateOfText(objectsToYaml(objects))));
  const sections = (form) =>
    Object.fromEntries(
      ["risks", "escalations"].map((name) => [name, ask(before, name, { entries: true }).entries.map(form)]),
    );
  const baseline = formatBaseline(sections((entry) => entry));
  const left = (state, question, text) =>
    ask(state, question, { baseline: text }).items.map(
      ({ subject, target, rule }) => `${subject.name} ${target ?? rule}`,
    );

  test("hides what it accepts, and shows what got worse", () => {
    expect([left(before, "risks", baseline), left(before, "escalations", baseline)]).toEqual([[], []]);
    expect(left(after, "escalations", baseline)).toEqual(["ann cluster-admin", "bob api-requests"]);
    expect(left(after, "risks", baseline)).toEqual(["ann cluster-admin", "bob intercept-requests"]);
    expect(ask(after, "escalations", { baseline }).worse).toBe(2);
  });

  test.each([
    ["both lists", {}],
    ["paths alone", { risks: [] }],
  ])("of version 1 with %s still tells a new administrator", (_, without) => {
    const old = JSON.stringify({ format: "rolegraph-baseline", version: 1, ...sections(({ id }) => id), ...without });
    expect([left(before, "escalations", old), left(after, "escalations", old)]).toEqual([[], ["ann cluster-admin"]]);
  });

  test("a diff shows the same as opened, and nothing that merely got longer as closed", () => {
    const paths = (comparison, side) =>
      ask(comparison, "diff-risks", {})[side].paths.items.filter(({ target }) => target === "cluster-admin");
    expect(paths({ before, after }, "opened")).toMatchObject([{ subject: { name: "ann" }, length: 0 }]);
    expect(paths({ before: after, after: before }, "closed")).toEqual([]);
  });

  test("is written through a symbolic link, keeps its mode, and leaves nothing behind", async () => {
    const folder = path.join(SCRATCH, "baselines");
    mkdirSync(folder);
    const [real, link] = [
      scratchFile("baselines/real.json", { format: "rolegraph-baseline", version: 1, risks: ["kept"] }),
      path.join(folder, "link.json"),
    ];
    chmodSync(real, 0o600);
    symlinkSync(real, link);
    expect(
      (await rolegraph(`escalations -f ${fileOf("indirect.json", INDIRECT)} --write-baseline ${link}`)).status,
    ).toBe(0);
    expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777, readdirSync(folder).length]).toEqual([
      true,
      0o600,
      2,
    ]);
    expect(JSON.parse(readFileSync(real, "utf8"))).toMatchObject({ version: 4, risks: [{ id: "kept" }] });
  });
});
