/**
 * Every screen against every kind of source, with and without members and a restricted viewer.
 * A cell gives the right answer, or says why it cannot: it is partial, or it refuses with a cause.
 */
import { decodeLinkData, encodeLinkData, linkDataOf } from "@rolegraph/links";
import { objectsToYaml } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { gapOf, NOT_PERMITTED, RBAC_GROUP, signedIn, UserError } from "@rolegraph/rbac";
import {
  buildState,
  draftFilesOf,
  pastRestrictionOf,
  resolveSource,
  restrictPast,
  viewOf,
  withViewer,
} from "@rolegraph/sources";
import { describe, expect, test } from "vitest";
import { binding, role, rule } from "../../packages/audit/src/testing/audit.ts";
import { policyText } from "../support/checks.ts";

const feeder = (name, resource) => ({
  ...role(name, [rule("get", "core", resource)]),
  labels: { [`${RBAC_GROUP}/aggregate-to-view`]: "true" },
});
const toGroup = (name, roleName, who) => ({
  ...binding(name, roleName, "x"),
  subjects: [{ kind: "Group", name: who }],
});
const OBJECTS = [
  feeder("typo", "pod"),
  toGroup("shop/team", "admin", "team"),
  binding("shop/guest", "edit", "guest"),
  binding("bank/teller", "edit", "teller"),
  binding("root", "cluster-admin", "root"),
];
const filesOf = (objects) => [{ name: "all.yaml", text: objectsToYaml(objects) }];
const manifests = (files) => ({ kind: "manifests", base: { kind: "defaults" }, input: { files } });
const PORTS = {
  link: ({ data }) => ({ file: decodeLinkData(data) }),
  server: ({ url }) => ({ file: JSON.parse(url) }),
};
const open = async (source) => (await resolveSource(source, PORTS)).about;
const served = (file) => ({ kind: "server", url: JSON.stringify(file) });

/** As a cluster stores them: the defaults are among the objects, and an aggregated role holds its rules. */
async function clusterOf(objects) {
  const { policy } = await open(manifests(filesOf(objects)));
  const roles = policy.snapshot.roles.map((each) =>
    each.selectors ? { ...each, stored: "live", rules: policy.rulesOf(each).map((own) => own.rule) } : each,
  );
  return buildState({ base: { snapshot: { ...policy.snapshot, roles, fromCluster: true } } });
}

const ANN = signedIn("ann", ["team"]);
const RESTRICTION = ["clusterroles", "clusterrolebindings", "roles", "rolebindings"].map((resource) => ({
  ...gapOf("unreadable", `${NOT_PERMITTED} list them`),
  ...{ type: "list", resource, group: RBAC_GROUP, readIn: resource.startsWith("cluster") ? undefined : ["shop"] },
}));
const now = await clusterOf(OBJECTS);
const then = await clusterOf([...OBJECTS, feeder("gone", "podtemplates")]);
const view = withViewer(viewOf(now, ANN, RESTRICTION), ANN);
const pastOfViewer = (state) => restrictPast(state.file, pastRestrictionOf(view, now, RESTRICTION));

const SLICED = "#/who-can?verb=get&resource=secrets&namespace=shop";
/** Each kind of source, made from the present and the past that its user gets. */
const SOURCES = {
  live: (state) => served(state.file),
  past: (_, past) => served(past),
  "whole link": (state) => ({ kind: "link", data: encodeLinkData(state.file) }),
  slice(state) {
    const { slice, whole } = linkDataOf(state, SLICED, false);
    return { kind: "link", data: slice ?? whole };
  },
  "draft of a link": (state) => manifests(draftFilesOf(state)),
  "draft of a slice": async (state) => manifests(draftFilesOf(await open(SOURCES.slice(state)))),
  "comparison of two moments": (state, past) => ({
    kind: "comparison",
    base: served(past),
    other: { source: served(state.file) },
  }),
  "proposed change": (state) => ({
    kind: "change",
    base: served(state.file),
    input: { files: filesOf([role("shop/idle", [])]) },
  }),
};
const names = ({ items }) => items.map(({ subject }) => subject.name);
const has = (wanted) => (answer) => names(answer).includes(wanted);
const REQUEST = { verb: "get", resource: "secrets", namespace: "shop" };
const CHECK = policyText({ can: { verbs: "get", resources: "secrets", namespaces: "shop" }, never: ["User/guest"] });
const DENIAL = 'User "guest" cannot get resource "secrets" in API group "" in the namespace "shop"';

/** Each screen's question, and something that its right answer shows. */
const SCREENS = {
  Overview: ["escalations", { target: "cluster-admin", each: true }, has("root")],
  "My access": ["can-i", { user: "ann", group: "team", ...REQUEST }, ({ verdict }) => verdict === "yes"],
  Roles: ["role-rules", { role: "admin" }, ({ total }) => total > 20],
  Subjects: ["access", { user: "guest", namespace: "shop", q: "secrets" }, ({ total }) => total > 0],
  Namespaces: [
    "namespace",
    { namespace: "shop" },
    ({ holders }) => holders.items.map(({ level }) => level).join() === "administer,change",
  ],
  "Who can": ["who-can", REQUEST, has("guest")],
  Fleet: ["profile", { user: "teller" }, ({ roles }) => roles.length === 1],
  Manifests: ["lint", {}, ({ items }) => items.some(({ object }) => object.name === "typo")],
  Changes: ["compare", { left: "guest", right: "teller", namespace: "shop" }, ({ items }) => items[0].only.length > 0],
  Explain: ["explain", { text: DENIAL }, ({ items }) => items[0].verdict === "yes"],
  Risks: ["triage", { by: "subject" }, ({ items }) => items.some(({ title }) => title === "User teller")],
  "Access graph": ["access-graph", { target: "node" }, ({ nodes }) => nodes.some(({ label }) => label === "teller")],
  "Plan of fixes": ["fix", {}, ({ closes }) => closes.length > 0],
  Review: ["access-review", {}, has("teller")],
  Checks: ["check", { policy: CHECK }, ({ verdict }) => verdict === "fail"],
};

const PEOPLE = { files: [{ name: "people.csv", text: "user,group\nann,team\nguest,\nteller,\nroot,\n" }] };
const withMembers = (source) =>
  "base" in source && source.kind !== "manifests"
    ? { ...source, base: withMembers(source.base) }
    : { kind: "members", base: source, input: PEOPLE };

const ROWS = [
  ...Object.keys(SOURCES).flatMap((name) => [
    [name, "an administrator", () => SOURCES[name](now, then.file)],
    [name, "a tenant", () => SOURCES[name](view, pastOfViewer(then))],
  ]),
  ["files", "an administrator", () => manifests(filesOf(OBJECTS))],
  [
    "repository",
    "an administrator",
    () => manifests(OBJECTS.map((each) => ({ ...filesOf([each])[0], name: `apps/${each.name}/rbac.yaml` }))),
  ],
];

describe.each(ROWS)("%s, for %s", (kind, who, sourceOf) => {
  test.each([false, true])("with members: %s", async (hasMembers) => {
    const source = await sourceOf();
    const about = await open(hasMembers ? withMembers(source) : source);
    const cellOf = ([question, params, isRight]) => {
      try {
        const answer = ask(about, question, params);
        return isRight(answer) ? "right" : answer.partial ? "says why not" : "wrong";
      } catch (error) {
        return error instanceof UserError && /slice|may exist|could be read|names no/.test(error.message)
          ? "says why not"
          : error.message;
      }
    };
    const allowed = who === "a tenant" || kind.includes("slice") ? /^(?:right|says why not)$/ : /^right$/;
    for (const [screen, call] of Object.entries(SCREENS)) expect.soft(cellOf(call), screen).toMatch(allowed);
    // Whatever else is hidden, the tenant's own team is not.
    const holders = names(ask(about, "who-can", REQUEST));
    expect(holders).toEqual(expect.arrayContaining(hasMembers ? ["team", "ann"] : ["team"]));
    if (kind === "comparison of two moments")
      expect(ask(about, "diff", {}).items.flatMap(({ lost }) => lost.flatMap(({ resources }) => resources))).toEqual(
        who === "a tenant" ? [] : Array(3).fill("podtemplates"),
      );
  });
});
