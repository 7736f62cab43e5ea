import { expect, test } from "vitest";
import { readConfig } from "./config.ts";

const HEAD = "format: rolegraph-config\nversion: 1\n";
const read = (text) => readConfig({ name: "rolegraph.yaml", text });

test("each entry of ignore has its target, reason and line", () => {
  const text = `${HEAD}ignore:\n  - path: "**/testdata/**"\n    reason: Never deployed\n  - {chart: podinfo, reason: Has no RBAC}\n`;
  expect(read(`\uFEFF${text.replaceAll("\n", "\r\n")}`).ignore).toEqual([
    {
      target: "path",
      pattern: "**/testdata/**",
      reason: "Never deployed",
      source: { file: "rolegraph.yaml", line: 4 },
    },
    { target: "chart", pattern: "podinfo", reason: "Has no RBAC", source: { file: "rolegraph.yaml", line: 6 } },
  ]);
  expect([read(""), read(`${HEAD}ignore:\n`)]).toEqual(Array(2).fill({ contexts: [], ignore: [], operators: [] }));
});

test.each([
  ["ignore: []", ':1: The file must start with "format: rolegraph-config"'],
  ["format: rolegraph-config\nversion: 2", ":2: A newer Rolegraph"],
  [`${HEAD}ignroe: []`, ':3: There is no key "ignroe" here. Did you mean ignore?'],
  [`${HEAD}ignore: testdata`, ":3: ignore must be a list"],
  [`${HEAD}ignore:\n  - testdata`, ":4: Each entry is a map"],
  [`${HEAD}ignore:\n  - path: a`, ":4: reason is missing"],
  [`${HEAD}ignore:\n  - path: a\n    reason: " "`, ":5: reason must be text that is not blank"],
  [`${HEAD}ignore:\n  - path: a\n    reasons: b`, ':5: There is no key "reasons" here. Did you mean reason?'],
  [`${HEAD}ignore:\n  - reason: b`, ":4: An entry names one of path, chart"],
  [`${HEAD}ignore:\n  - {path: a, role: b, reason: c}`, "this has path and role. Make it two entries"],
  [`${HEAD}ignore:\n  - path: **/a`, ":4: This is not valid YAML"],
])("%j is refused with its line", (text, message) => expect(() => read(text)).toThrow(message));
