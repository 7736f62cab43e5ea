import { loadDefaults } from "@rolegraph/defaults";
import { readManifests, writeSnapshotFile } from "@rolegraph/manifests";
import { expect, test } from "vitest";
import { changeOf, compareWithChange } from "./comparison.ts";
import { buildState, defaultsBase } from "./state.ts";

const role = (name) => `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: ${name}}}\n`;
const read = (text) => readManifests([{ name: "a.yaml", text }]);
const stored = { snapshot: read(role("stored")).objects };
const names = ({ policy }) => policy.snapshot.roles.map(({ name }) => name);

test("manifests lie over a snapshot among them, else over the given base", async () => {
  const manifests = read(role("own"));
  expect(names(await buildState({ manifests }))).toEqual(["own"]);
  expect(names(await buildState({ manifests, base: stored }))).toEqual(["stored", "own"]);
  const { roles } = await loadDefaults("1.34");
  expect(names(await buildState({ manifests, base: defaultsBase("1.34") }))).toEqual([
    ...roles.map(({ name }) => name),
    "own",
  ]);
  const withSnapshot = read(`${writeSnapshotFile(stored)}\n---\n${role("own")}`);
  expect(names(await buildState({ manifests: withSnapshot, base: defaultsBase() }))).toEqual(["stored", "own"]);
});

test("a version without defaults is refused, with those that exist", async () => {
  await expect(buildState({ base: defaultsBase("1.2") })).rejects.toMatchObject({
    hint: "Choose from: 1.29, 1.30, 1.31, 1.32, 1.33, 1.34.",
  });
});

test("a Comparison is the pair of States before and after, and leaves the first as it was", async () => {
  const state = await buildState({ base: stored });
  const change = changeOf(read(role("own")), { method: "apply" }, [{ kind: "ClusterRole", name: "stored" }]);
  const { before, after } = compareWithChange(state, change);
  expect([names(before), names(after)]).toEqual([["stored"], ["own"]]);
});
