import { expect, test } from "vitest";
import { allPaths, withoutDefaultPaths } from "../escalations/paths.ts";
import { binding, overDefaults, role, rule } from "../testing/audit.ts";
import { accessGraphOf } from "./draw.ts";

const times = (length, make) => Array.from({ length }, (_, index) => make(index)).flat();

function graphOf(objects, expand = [], extra = {}) {
  const policy = overDefaults(objects, extra);
  const graph = accessGraphOf(
    policy,
    withoutDefaultPaths(allPaths(policy)).filter(({ target }) => target === "cluster-admin"),
    expand,
    false,
  );
  const ids = new Set(graph.nodes.map(({ id }) => id));
  expect(graph.edges.filter(({ from, to }) => !ids.has(from) || !ids.has(to))).toEqual([]);
  return graph;
}

const TENANTS = times(40, (index) => [
  binding(`root-${index}`, "cluster-admin", `t${index}/root`),
  binding(`t${index}/admin`, "admin", `owner-${index}`),
]);

test("look-alikes fold at every depth, and each edge of a fold has one member's proof", () => {
  const { nodes, edges } = graphOf(TENANTS);
  expect(nodes.map(({ label, detail }) => `${label}, ${detail}`)).toEqual([
    "cluster-admin, Full control of the cluster",
    "cluster-admin, cluster-wide",
    "40 service accounts, each named root",
    "admin, in 40 namespaces",
    "40 users, owner-0, owner-1 and 38 more",
  ]);
  expect(edges.map(({ step }) => step.grants[0].binding.name)).toEqual(["root-0", "root-0", "admin", "admin"]);
});

test("expanding a fold takes a few out of it, each time", () => {
  const { id } = graphOf(TENANTS).nodes.at(-1);
  const folds = (expand) =>
    graphOf(TENANTS, expand).nodes.flatMap(({ kind, folded }) => (kind === "User" && folded) || []);
  expect([folds([id]), folds([id, id])]).toEqual([[34], [28]]);
});

test("subjects that are not alike stay within the room, and the rest is counted", () => {
  const word = (index) => index.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const objects = [
    binding("root", "cluster-admin", "ops/root"),
    ...times(300, (index) => [
      role(word(index), [rule("create", "core", "pods")]),
      binding(`ops/${word(index)}`, word(index), word(index)),
    ]),
  ];
  const drawnAndHidden = ({ nodes }) => [
    nodes.filter(({ kind }) => kind === "User").length,
    nodes.reduce((sum, { hidden = 0 }) => sum + hidden, 0),
  ];
  expect(drawnAndHidden(graphOf(objects))).toEqual([6, 294]);
  const [drawn, hidden] = drawnAndHidden(graphOf(objects, ["ServiceAccount/ops/root"]));
  expect([drawn, drawn + hidden]).toEqual([12, 300]);
});

test("a deep and wide tree opens with at most 50 nodes", () => {
  const names = ["a", "b", "c", "d", "e", "f"];
  const below = (parent) => names.map((name) => parent + name);
  const accounts = [...below("n"), ...below("n").flatMap(below), ...below("n").flatMap(below).flatMap(below)];
  const objects = [
    binding("root", "cluster-admin", "n/x"),
    ...accounts.flatMap((name) => [
      role(name, [rule("create", "core", "pods")]),
      binding(`${name.slice(0, -1)}/${name}`, name, `${name}/x`),
      { kind: "Pod", name, namespace: name, serviceAccount: "x" },
    ]),
  ];
  const { nodes } = graphOf(objects);
  expect(nodes.length).toBeLessThanOrEqual(50);
  expect(
    nodes.filter(({ type }) => type === "subject").length + nodes.reduce((sum, { hidden = 0 }) => sum + hidden, 0),
  ).toBe(accounts.length + 1);
});

test("expanding a group shows its members, and expanding a subject its other ways", () => {
  const objects = [
    binding("roots", "cluster-admin", "east/root", "west/root"),
    binding("east/a", "edit", "Group devs"),
    binding("west/a", "admin", "Group devs"),
  ];
  const labels = (expand) =>
    graphOf(objects, expand, { groups: [{ kind: "Group", name: "devs", users: ["ann"] }] }).nodes.map(
      ({ label }) => label,
    );
  const added = labels(["Group//devs"]).filter((label) => !labels([]).includes(label));
  expect(added).toEqual(["admin", "ann"]);
});
