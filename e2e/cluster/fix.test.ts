/** The commands of a plan, run on a real control plane. */
import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect, test } from "vitest";
import { allowed, bound, guarded, object } from "../../packages/audit/src/testing/operators.ts";
import { until } from "../../scripts/control-plane.ts";
import { ensureFlux } from "../../scripts/test-tools.ts";
import { ENV, rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";
import { planeForFile } from "../support/plane.ts";

const plane = await planeForFile();
const source = `--kubeconfig ${plane.kubeconfig("explorer")}`;
const may = (user, verb, resource, namespace, group = "") =>
  plane.allows({ user, resourceAttributes: { verb, resource, namespace, group } });
const shell = (lines) =>
  execFileSync("sh", ["-ec", lines.join("\n")], {
    env: {
      ...ENV,
      KUBECONFIG: plane.kubeconfig("admin"),
      PATH: `${path.dirname(plane.programs.kubectl)}${path.delimiter}${process.env.PATH}`,
    },
    stdio: "pipe",
  });
const withWays = async () =>
  (await rolegraphJson(`escalations --target cluster-admin --each ${source}`)).items
    .flatMap(({ subject }) => (/^(?:ann|bob|cy|dan)$/.test(subject.name) ? subject.name : []))
    .sort();

test("after the commands no tenant has a way, nobody has gained, no add-on has lost, and the undo takes it back", async () => {
  const objects = [
    ...["a", "b", "c"].map((name) => object("v1", "Namespace", name)),
    guarded("d"),
    object("v1", "ServiceAccount", "b/root"),
    bound("b/root", "cluster-admin"),
    bound("a/gone", "cluster-admin"),
    bound("ann", "edit", "a"),
    bound("bob", "admin", "b"),
    bound("cy", "edit", "flux-system"),
    ...allowed("dan", "get create", "secrets"),
  ];
  const flux = execFileSync(
    ensureFlux(),
    ["install", "--export", "--components=source-controller,kustomize-controller,helm-controller"],
    { encoding: "utf8" },
  );
  for (const text of [flux, objects.map((each) => `---\n${JSON.stringify(each)}\n`).join("")])
    expect(plane.kubectl(["apply", "--server-side", "-f", "-"], text).status).toBe(0);
  await plane.settle();
  expect(await withWays()).toEqual(["ann", "bob", "cy", "dan"]);
  const before = scratchFile("before-fix.json", (await rolegraph(`snapshot ${source}`)).stdout);
  const plan = await rolegraphJson(`fix --target cluster-admin ${source}`);
  expect(new Set(plan.items.map(({ kind }) => kind))).toEqual(
    new Set(["dead-binding", "pod-security", "operator-flag", "move-account", "narrow"]),
  );
  // The commands name the context that was read, which here may only read.
  const bare = (lines) => lines.map((each) => each.replaceAll(/ --context=\S+/g, ""));
  const changes = async () => {
    const after = scratchFile("after-fix.json", (await rolegraph(`snapshot ${source}`)).stdout);
    return (await rolegraphJson(`diff -f ${before} --to ${after}`)).items;
  };

  shell(bare(plan.commands));
  await until("the bindings count", async () => !(await may("cy", "create", "pods", "flux-system")));
  expect(await withWays()).toEqual([]);
  expect((await rolegraphJson(`fix --target cluster-admin ${source}`)).items).toEqual([]);
  const changed = await changes();
  expect(changed.filter(({ gained }) => gained.length > 0).map(({ subject }) => subject)).toEqual([
    { kind: "ServiceAccount", name: "root", namespace: "b-root" },
  ]);
  expect(changed.filter(({ subject }) => subject.namespace === "flux-system")).toEqual([]);
  expect(
    await Promise.all([
      may("ann", "create", "deployments", "a", "apps"),
      may("cy", "list", "pods", "flux-system"),
      may("dan", "get", "secrets"),
      may("dan", "create", "secrets"),
    ]),
  ).toEqual([true, true, true, false]);

  // No controller keeps revisions here, so there is no rollout to undo.
  shell(bare(plan.undo).filter((each) => !each.includes("rollout undo")));
  expect(await changes()).toEqual([]);
}, 120_000);
