/** Each manifest in e2e/cases states its right answers in its opening comment. */
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { ask } from "@rolegraph/questions";
import { describe, expect, test } from "vitest";
import { ROOT } from "../support/command.ts";
import { stateOfText } from "../support/inputs.ts";

const FOLDER = path.join(ROOT, "e2e/cases");

const FLAGS = {
  as: { type: "string" },
  namespace: { type: "string", short: "n", default: "default" },
  subresource: { type: "string" },
};

const canI = (expected) => (state, args) => {
  const {
    positionals: [verb, resource],
    values: { as: user, ...rest },
  } = parseArgs({ args, options: FLAGS, allowPositionals: true });
  expect(ask(state, "can-i", { verb, resource, user, ...rest }).verdict).toBe(expected);
};
const findings = (state) => ask(state, "lint", {}).items;
const reachesAdmin =
  (expected) =>
  (state, [user]) =>
    expect(ask(state, "escalations", { user }).items.some(({ target }) => target === "cluster-admin")).toBe(expected);
const CHECKS = {
  admin: reachesAdmin(true),
  safe: reachesAdmin(false),
  yes: canI("yes"),
  no: canI("no"),
  finds: (state, [rule, name]) =>
    expect(findings(state).map((each) => [each.rule, each.object.name])).toContainEqual([rule, name]),
  clean: (state) => expect(findings(state).filter(({ severity }) => severity !== "note")).toEqual([]),
};

describe.each(readdirSync(FOLDER).filter((name) => name.endsWith(".yaml")))("%s", async (name) => {
  const text = readFileSync(path.join(FOLDER, name), "utf8");
  const state = await stateOfText(text);
  const expectations = [...text.matchAll(/^# (\w+): (.+)$/gm)];
  for (const [line, kind, args] of expectations) test(line, () => CHECKS[kind](state, args.split(" ")));
});
