/** The flags for helm and kustomize, a chart's variants, and how often the tools are started. */
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ensureRenderers } from "../../scripts/test-tools.ts";
import { bind, bindHere, chartAt, object, repository, toolEnv, yaml } from "../support/gitops.ts";
import { scratchRepository } from "../support/repository.ts";

const WIDE = "wide: true\nrole: cluster-admin\n";

test("each file of ci/ is a variant, unless values are given", async () => {
  const { picture, gate, json } = repository({
    ...chartAt("chart"),
    "chart/ci/wide-values.yaml": WIDE,
    "old.yaml": "user: ann\n",
    "new.yaml": "user: ann\nrole: edit\n",
  });
  const { grants, items } = await picture("--render --exclude old.yaml --exclude new.yaml");
  expect(grants).toEqual(["app cluster-admin release-name", "app view default/release-name"]);
  expect(JSON.stringify(items)).toContain('"via":{"name":"the values chart/ci/wide-values.yaml"}');
  expect((await picture("--render --values old.yaml --set role=admin,user=bob")).grants).toEqual([
    "bob admin default/release-name",
  ]);
  // What a test of the chart already had is news for its users.
  expect(await gate({ "chart/values.yaml": `${WIDE}user: app\n` })).toMatchObject({ status: 1 });
  expect(await json("diff -f . --render --values old.yaml --to-values new.yaml")).toMatchObject({
    partial: false,
    items: [{ subject: { name: "ann" }, lost: [] }],
  });
});

test("--since builds a dependency from the repository on both sides, also when its version changes", async () => {
  const parent = (version) => ({
    "parent/Chart.yaml": `apiVersion: v2\nname: parent\nversion: 1.0.0\ndependencies: [{name: app, version: ${version}, repository: "file://../lib"}]\n`,
  });
  const { gate } = repository({ ...parent("1.0.0"), ...chartAt("lib") });
  expect(await gate({ ...parent("1.1.0"), ...chartAt("lib", "1.1.0") }, "--render --set host=b")).toMatchObject({
    status: 0,
  });
  expect(await gate({ ...parent("1.1.0"), ...chartAt("lib", "1.1.0", "admin") })).toMatchObject({ status: 1 });
});

test("a place is the file and line that an object or a rule came from, and a gap names the flag that is needed", async () => {
  const rule = (resource) => ({ apiGroups: [""], resources: [resource], verbs: ["get"] });
  const role = (name) =>
    object("rbac.authorization.k8s.io/v1", "ClusterRole", name, { rules: [rule("nodes"), rule("pods")] });
  const text = yaml(role("reader"), role("reader-2"), bind("reader-2", "ann"));
  const { picture } = repository({
    "base/kustomization.yaml": "resources: [rbac.yaml]\n",
    "base/rbac.yaml": text,
    "shop/kustomization.yaml": "namePrefix: x-\nresources: [../base]\n",
    "loose/kustomization.yaml": "resources: [../outside.yaml]\n",
    "outside.yaml": yaml(bindHere("view", "bob")),
  });
  const { items, gaps } = await picture();
  const [{ binding, origin }] = items.find(({ subject }) => subject.name === "ann").grants;
  const lineOf = (offset) => text.slice(0, offset).split("\n").length;
  expect([binding.source, origin.source]).toMatchObject([
    { file: "base/rbac.yaml", line: lineOf(text.lastIndexOf("apiVersion")), via: { name: "the overlay shop" } },
    { file: "base/rbac.yaml", line: lineOf(text.lastIndexOf("- apiGroups")) },
  ]);
  expect(gaps).toEqual(["the kustomization could not be built: it takes a file from outside its folder"]);
  expect(await picture("--render --load-restrictor LoadRestrictionsNone")).toMatchObject({
    grants: ["ann x-reader-2 x-ann", "bob view default/bob"],
    gaps: [],
  });
});

test("a root whose inputs did not change is built once, for both sides of a change and all clusters", async () => {
  const { cwd: bin } = scratchRepository();
  for (const [name, program] of Object.entries(ensureRenderers())) {
    writeFileSync(path.join(bin, name), `#!/bin/sh\necho ${name} >> "${bin}/calls"\nexec "${program}" "$@"\n`);
    chmodSync(path.join(bin, name), 0o755);
  }
  const overlay = (name, role) => ({
    [`overlays/${name}/kustomization.yaml`]: "resources: [a.yaml]\n",
    [`overlays/${name}/a.yaml`]: yaml(bind(role, name)),
  });
  const { gate } = repository({ ...chartAt("chart"), ...overlay("prod", "view"), ...overlay("staging", "view") });
  const { contexts } = await gate(overlay("prod", "admin"), "--render", {
    PATH: bin + path.delimiter + toolEnv().PATH,
  });
  expect(contexts).toMatchObject([
    { context: "prod", verdict: "fail" },
    { context: "staging", verdict: "pass" },
  ]);
  expect(readFileSync(path.join(bin, "calls"), "utf8").trim().split("\n").sort()).toEqual([
    "helm",
    "kustomize",
    "kustomize",
    "kustomize",
  ]);
});
