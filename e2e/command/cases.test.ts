/** Each manifest in e2e/cases states its right answers in its opening comment. */
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { rolegraph, rolegraphJson, ROOT } from "../support/command.ts";

const FOLDER = path.join(ROOT, "e2e/cases");

const canI = (status, word) => (file, args) => {
  const result = rolegraph(["can-i", ...args, "-f", file]);
  expect([result.status, result.stdout.split(" ")[0]]).toEqual([status, word]);
};
const findings = (file) => rolegraphJson(["lint", "-f", file]).items;
const reachesAdmin =
  (expected) =>
  (file, [user]) =>
    expect(
      rolegraphJson(["escalations", "--as", user, "-f", file]).items.some(({ target }) => target === "cluster-admin"),
    ).toBe(expected);
const CHECKS = {
  admin: reachesAdmin(true),
  safe: reachesAdmin(false),
  yes: canI(0, "yes"),
  no: canI(1, "no"),
  finds: (file, [rule, name]) =>
    expect(findings(file).map((each) => [each.rule, each.object.name])).toContainEqual([rule, name]),
  clean: (file) => expect(findings(file).filter(({ severity }) => severity !== "note")).toEqual([]),
};

describe.each(readdirSync(FOLDER).filter((name) => name.endsWith(".yaml")))("%s", (name) => {
  const file = path.join(FOLDER, name);
  const expectations = [...readFileSync(file, "utf8").matchAll(/^# (\w+): (.+)$/gm)];
  for (const [line, kind, args] of expectations) test(line, () => CHECKS[kind](file, args.split(" ")));
});
