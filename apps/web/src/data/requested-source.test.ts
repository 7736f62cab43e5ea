import { expect, test } from "vitest";
import { lackOf, requestedSourceOf, secondContextOf } from "./requested-source.ts";

const [prod, staging] = [
  { name: "prod", fingerprint: "p", current: true },
  { name: "staging", fingerprint: "s", current: false },
];

test.each([
  [{}, { kind: "server", context: prod }],
  [{ context: "staging" }, { kind: "server", context: staging }],
  [
    { context: "the-senders-name", cluster: "s" },
    { kind: "server", context: staging },
  ],
  [
    { context: "prod", cluster: "s" },
    { kind: "server", context: staging },
  ],
  [{ context: "prod", cluster: "elsewhere" }, undefined],
  [{ context: "absent" }, undefined],
  [{ context: "demo" }, { kind: "demo" }],
  [
    { context: "prod", data: "v1.A" },
    { kind: "link", data: "v1.A" },
  ],
  [{ source: "link" }, { kind: "link", data: "" }],
])("the address %j means %j", (params, expected) => {
  expect(requestedSourceOf(params, [prod, staging])).toEqual(expected);
});

test("a link's second side is found by its cluster, or its reader is told that it is not here", () => {
  const [contexts, origin] = [[prod, staging], { kind: "server", context: prod }];
  const second = (versusCluster) => ({ versusContext: "theirs", versusCluster });
  expect([secondContextOf(second("s"), contexts, "prod"), lackOf(second("s"), origin, contexts)]).toEqual([
    "staging",
    undefined,
  ]);
  for (const cluster of ["elsewhere", "p"]) expect(lackOf(second(cluster), origin, contexts)).toContain("not here");
  expect(lackOf({ at: "2026-01-01" }, { kind: "demo" }, contexts)).toContain("history");
});

test("a static host opens the demo, but not in the place of a cluster", () => {
  expect([requestedSourceOf({}, []), requestedSourceOf({ cluster: "p" }, [])]).toEqual([{ kind: "demo" }, undefined]);
});
