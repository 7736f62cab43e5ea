import { CHANGE_EXAMPLES, demoFiles } from "@rolegraph/demo";
import { objectsToYaml, readManifests } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { diffPolicies } from "@rolegraph/rbac";
import { buildState, changeOf, compareWithChange, defaultsBase, draftFilesOf } from "@rolegraph/sources";
import fc from "fast-check";
import { expect, test } from "vitest";
import { callsAbout, outcomeOf } from "../../../e2e/support/calls.ts";
import { checkLinksOf } from "../../../e2e/support/link-law.ts";
import * as any from "../../rbac/src/testing/arbitraries.ts";
import { parseAddress } from "./address.ts";
import { decodeChange, decodeLinkData, encodeChange, encodeLinkData } from "./link-data.ts";
import { sliceFor } from "./view-slice.ts";

const demo = await buildState({ base: defaultsBase(), manifests: readManifests(demoFiles()) });
const sliced = (view) => sliceFor(demo, parseAddress(view));

test("a link to the demo gives the sender's answer to every question, or refuses", async () => {
  expect(await checkLinksOf(demo, ["payments"])).toEqual([
    "access",
    "aggregation",
    "object",
    "proof",
    "role-rules",
    "role-subjects",
    "roles",
    "subject",
    "subject-bindings",
    "who-can",
    "why-not",
  ]);
});

test("so does a link to any policy", async () => {
  const law = fc.asyncProperty(any.objects(), async (objects) => {
    await checkLinksOf(
      await buildState({ manifests: readManifests([{ name: "a.yaml", text: objectsToYaml(objects) }]) }),
      any.NAMESPACES,
    );
  });
  await fc.assert(law, { numRuns: 1, endOnFailure: true });
});

test("a link to a change gives the sender's answers about the change", async () => {
  const change = changeOf(
    readManifests([{ name: "a.yaml", text: CHANGE_EXAMPLES.map(({ text }) => text).join("---\n") }]),
    { method: "apply" },
    [],
  );
  const theirs = compareWithChange(
    await buildState({ base: decodeLinkData(encodeLinkData(demo.file, true)) }),
    decodeChange(encodeChange(change)),
  );
  const ours = compareWithChange(demo, change);
  for (const call of callsAbout(demo, ["search"]))
    expect([call, outcomeOf(theirs, call)]).toEqual([call, outcomeOf(ours, call)]);
});

test("a subject's slice names nobody else", () => {
  expect(JSON.stringify(sliced("#/subjects?group=auditors"))).not.toContain("compliance-report");
});

test("a slice answers nothing once something is laid over it", async () => {
  const manifests = readManifests([{ name: "a.yaml", text: CHANGE_EXAMPLES[0].text }]);
  const base = sliced("#/roles?role=edit");
  for (const about of [
    await buildState({ base, manifests }),
    compareWithChange(await buildState({ base }), changeOf(manifests, { method: "apply" }, [])),
  ])
    expect(() => ask(about, "aggregation", { role: "edit" })).toThrow(
      "This slice holds only the graph of ClusterRole edit",
    );
});

test("a slice of the first release answers its own view, as partial, and no audit", async () => {
  const old = await buildState({ base: { ...sliced("#/subjects?group=auditors"), covers: undefined } });
  expect(ask(old, "proof", { group: "auditors", verb: "delete", resource: "pods" })).toMatchObject({
    verdict: "unknown",
    partial: true,
  });
  expect(() => ask(old, "escalations", {})).toThrow("cannot answer");
  expect(() => ask(old, "subject", { group: "on-call" })).toThrow("cannot answer");
});

test("shared objects as a draft give the same roles, access and paths", async () => {
  const draft = await buildState({ manifests: readManifests(draftFilesOf(demo)) });
  expect(diffPolicies(demo.policy, draft.policy)).toEqual({ roles: [], subjects: [] });
  const paths = (state) => ask(state, "escalations", { entries: true }).entries.map(({ id }) => id);
  expect(paths(draft)).toEqual(paths(demo));
});
