/** Every name that was read from a context starts with `zz`, and every one that the sender typed with `own`. */
import { objectsToYaml, readManifests } from "@rolegraph/manifests";
import { buildState, resolveSource } from "@rolegraph/sources";
import { expect, test } from "vitest";
import { policyText } from "../../../e2e/support/checks.ts";
import { binding, role, rule } from "../../rbac/src/testing/build.ts";
import { parseAddress } from "./address.ts";
import { encodeChange, encodeLinkData, unpackJson } from "./link-data.ts";
import { faultOfAddress } from "./permalink.ts";
import { SCREEN_NAMES } from "./routes.ts";
import { shareView } from "./shared-view.ts";

const filesOf = (...objects) => [{ name: "a.yaml", text: `# owncomment\n${objectsToYaml(objects)}` }];
const stateOf = (name) =>
  buildState({
    manifests: readManifests(
      filesOf(role(name, [rule("get", "core", "secrets")]), binding(`${name}-binding`, name, `${name}-user`)),
    ),
  });
const states = { prod: await stateOf("zzprod"), other: await stateOf("zzother") };
const resolve = async (source) => (await resolveSource(source, { server: ({ url }) => states[url] })).about;

const live = { kind: "server", url: "prod" };
const input = { files: filesOf(binding("ownbinding", "view", "ownuser")) };
const withMembers = {
  kind: "members",
  base: live,
  input: { files: [{ name: "m.csv", text: "user,group\nownperson,staff\n" }] },
};
const twoStates = await resolve({
  kind: "comparison",
  base: live,
  other: { source: { kind: "server", url: "other" } },
});
const change = await resolve({ kind: "change", base: live, input });
const DRAFTS = {
  policy: [
    {
      name: "p.yaml",
      text: `# owncomment\n${policyText({ name: "owncheck", can: { verbs: "get", resources: "pods" }, never: ["User/a"] })}`,
    },
  ],
  baseline: JSON.stringify({
    format: "rolegraph-baseline",
    version: 3,
    risks: [{ id: "ownrisk", reason: "owncomment" }],
    escalations: [],
  }),
  log: 'owncomment\npods is forbidden: User "owndenied" cannot list resource "pods" in API group "" at the cluster scope',
};

/** The address, the sender, what the view is about, and the sender's own names that a pointer may hold. */
const SOURCES = {
  live: ["", {}, states.prod],
  past: ["at=2026-01-01T00:00:00Z", {}, states.prod],
  "two moments": ["at=2026-01-01T00:00:00Z&versusAt=2026-01-02T00:00:00Z", {}, twoStates],
  "two contexts": ["", { comparedWith: { name: "other", fingerprint: "o" } }, twoStates],
  "two contexts of a link": ["versusContext=other&versusCluster=o", { comparedWith: "text" }, twoStates],
  "a proposed change": ["", { comparedWith: "text" }, change, /binding|user/],
  "a change of a link": [`change=${encodeChange(change.change)}`, {}, change, /binding|user/],
  "a whole state in the editor": [
    "",
    { comparedWith: "text" },
    await resolve({ kind: "comparison", base: live, other: { input } }),
    /binding|user/,
  ],
  "withheld members": ["", { hasOwnMembers: true }, await resolve(withMembers)],
  "chosen members": ["", { hasOwnMembers: true, withMembers: true }, await resolve(withMembers), /person/],
  "checks, a baseline and a log": ["", DRAFTS, states.prod, /check|risk|denied/],
};

const share = (view, sender, about) => shareView(`#/${view}`, sender, async () => about);
const namesIn = (hash) =>
  [...parseAddress(hash).params]
    // The role that is drawn is the view itself.
    .filter(([key]) => key !== "role")
    .map(([, value]) => (value.startsWith("v2.") ? JSON.stringify(unpackJson(value)) : value))
    .join(" ")
    .match(/\b(zz|own)[a-z]+/g) ?? [];

test.for(Object.entries(SOURCES))(
  "a pointer to %s holds nothing of a cluster, and tells what it does hold",
  async ([, [query, sender, about, own]]) => {
    const seen = [];
    for (const view of ["", ...SCREEN_NAMES].flatMap((screen) => [`${screen}?`, `${screen}?after=1&`])) {
      const { hash, carries } = await share(
        `${view}context=prod&cluster=p&${query}`,
        { ...sender, isPointer: true },
        about,
      );
      const names = namesIn(hash);
      expect([view, names.filter((name) => !name.startsWith("own") || !own?.test(name))]).toEqual([view, []]);
      expect([view, carries.length > 0, faultOfAddress(parseAddress(hash))]).toEqual([
        view,
        names.length > 0,
        undefined,
      ]);
      seen.push(...names);
    }
    expect(seen.length > 0).toBe(own !== undefined);
  },
);

test.for([
  ["two moments", "at=2026-01-01T00:00:00Z&versusAt=2026-01-02T00:00:00Z"],
  ["two contexts", "versusContext=other&versusCluster=o"],
])("a comparison of %s points at both, or is frozen and says that it holds the second", async ([name, params]) => {
  const [query, sender, about] = SOURCES[name];
  expect(await share(`changes?context=prod&${query}`, { ...sender, isPointer: true }, undefined)).toEqual({
    hash: `#/changes?context=prod&${params}`,
    carries: [],
  });
  const { hash, carries } = await share(`changes?context=prod&${query}`, { ...sender, isPointer: false }, about);
  expect([...parseAddress(hash).params.keys()]).toEqual(["context", "versus"]);
  expect([namesIn(hash).includes("zzother"), carries]).toEqual([
    true,
    [expect.stringContaining("all roles, bindings")],
  ]);
});

test("a state from another link never goes into a pointer, and other screens' data stays behind", async () => {
  const versus = `versus=${encodeLinkData(states.other.file)}`;
  await expect(share(`changes?${versus}`, { isPointer: true }, twoStates)).rejects.toThrow("a pointer cannot hold");
  expect(await share(`findings?${versus}&policy=owncheck&baseline=ownrisk`, { isPointer: true }, states.prod)).toEqual({
    hash: "#/findings",
    carries: [],
  });
});

test.for([
  ["checks", "owncheck"],
  ["fleet", "owncheck"],
  ["", "ownrisk"],
  ["risks", "ownrisk"],
  ["explain", "owndenied"],
])("the screen %j takes along the sender's text that its answer rests on", async ([screen, name]) => {
  expect(namesIn((await share(screen, { ...DRAFTS, isPointer: true }, states.prod)).hash)).toEqual([name]);
});
