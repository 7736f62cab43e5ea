/** Fixes for what a tool builds are made for that tool, and the real tool then builds what the plan said. */
import { expect, test } from "vitest";
import { bound, deployment, guarded } from "../../packages/audit/src/testing/operators.ts";
import { policyText } from "../support/checks.ts";
import { rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";
import { bind, bootstrapped, helmRelease, kustomization, object, REMOTE, toolEnv, yaml } from "../support/gitops.ts";
import { scratchRepository } from "../support/repository.ts";

const env = toolEnv();
const LABEL = "rbac.authorization.k8s.io/aggregate-to-view";
const CHART = {
  "charts/app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
  "charts/app/values.yaml": "rbac: {aggregate: true}\n",
  "charts/app/templates/rbac.yaml": `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-view
  labels:
    app: app
    {{- if .Values.rbac.aggregate }}
    ${LABEL}: "true"
    {{- end }}
rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]
---
${yaml(bind("edit", "eve", "apps/eve"))}`,
};
const NO_SECRETS = `--policy ${scratchFile("no-secrets.yaml", policyText({ can: { verbs: "get", resources: "secrets" }, only: [] }))}`;

/** Gives the files that it changed. */
async function fixed(files, flags) {
  const { cwd, git } = scratchRepository(files);
  git("remote", "add", "origin", REMOTE);
  const { status, stderr } = await rolegraph(`fix --render ${flags} --write`, { cwd, env });
  expect([status, stderr]).toEqual([0, expect.stringContaining("Wrote")]);
  const again = await rolegraphJson(`fix --render ${flags}`, { cwd, env });
  expect([again.items, again.stuck, again.unread]).toEqual([[], 0, []]);
  git("add", "--all");
  return { names: git("diff", "--cached", "--name-only").split("\n"), diff: git("diff", "--cached") };
}

const BASE = {
  "base/kustomization.yaml": "resources: [all.yaml]\n",
  "base/all.yaml": yaml(
    object("v1", "Namespace", "shop"),
    bind("edit", "ann", "shop/team"),
    guarded("ops"),
    deployment("ops/k", "fluxcd/kustomize-controller", "--log-level=info"),
    bound("ops/k", "cluster-admin"),
    object("rbac.authorization.k8s.io/v1", "ClusterRole", "flux-edit", {
      metadata: { name: "flux-edit", labels: { [LABEL]: "true" } },
      rules: [{ apiGroups: ["kustomize.toolkit.fluxcd.io"], resources: ["*"], verbs: ["create"] }],
    }),
  ),
};

test("an overlay gets patches, and its base stays as it is", async () => {
  const overlay = { "prod/kustomization.yaml": "# Production\nresources:\n  - ../base\n" };
  expect((await fixed({ ...BASE, ...overlay }, "-f prod")).names).toEqual(["prod/kustomization.yaml"]);
});

test("an overlay with a namespace and a prefix gets the copy of a role as a file of its own", async () => {
  const files = {
    "base/kustomization.yaml": "resources: [all.yaml]\n",
    "base/all.yaml": yaml(bind("edit", "ann", "shop/team")),
    "prod/kustomization.yaml": "namespace: prod\nnamePrefix: p-\nresources: [../base]\n",
  };
  expect((await fixed(files, `-f prod ${NO_SECRETS}`)).names).toEqual([
    "prod/kustomization.yaml",
    "prod/rolegraph-fixes.yaml",
  ]);
});

test("a Flux Kustomization patches what lies outside its folder", async () => {
  const files = {
    ...BASE,
    ...bootstrapped("prod"),
    "apps/kustomization.yaml": "resources: [../base]\n",
    "clusters/prod/apps.yaml": yaml(kustomization("apps", "./apps")),
  };
  expect((await fixed(files, "-f . --target cluster-admin")).names).toEqual(["clusters/prod/apps.yaml"]);
});

test("a HelmRelease gets the chart's value where its template shows one, and else a post-renderer", async () => {
  const release = yaml(helmRelease("apps/app", "./charts/app"), bind("view", "ann"));
  const { names, diff } = await fixed(
    { ...CHART, ...bootstrapped("prod"), "clusters/prod/app.yaml": release },
    `-f . ${NO_SECRETS}`,
  );
  expect([names, diff]).toEqual([
    ["clusters/prod/app.yaml"],
    expect.stringMatching(/aggregate: false.*postRenderers:.*edit-limited/s),
  ]);
});

test("a chart by itself is not edited, and the plan says what to give helm", async () => {
  const { cwd, git } = scratchRepository({ ...CHART, "ann.yaml": yaml(bind("view", "ann")) });
  const { status, stderr } = await rolegraph(`fix --render -f . ${NO_SECRETS} --write`, { cwd, env });
  expect([status, stderr, git("status", "--short")]).toEqual([
    2,
    expect.stringMatching(/--set rbac.aggregate=false.*post-renderer/s),
    "",
  ]);
});
