/** Charts and kustomizations, built with the real helm, kustomize and kubectl. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, symlinkSync } from "node:fs";
import path from "node:path";
import { objectsToYaml } from "@rolegraph/manifests";
import { qualifiedName } from "@rolegraph/rbac";
import { expect, test } from "vitest";
import { binding } from "../../packages/rbac/src/testing/build.ts";
import { ensureControlPlane, ensureRenderers } from "../../scripts/test-tools.ts";
import { rolegraph, rolegraphJson, SCRATCH } from "../support/command.ts";
import { scratchRepository } from "../support/repository.ts";

const { helm, kustomize } = ensureRenderers();
const pathWith = (...programs) => {
  const bin = mkdtempSync(path.join(SCRATCH, "bin"));
  for (const program of programs) symlinkSync(program, path.join(bin, path.basename(program)));
  return { PATH: bin };
};
const GIT = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
const ALL = pathWith(helm, kustomize, GIT);

const TEMPLATE = `{{- if .Values.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}-reader
roleRef: {kind: Role, name: reader}
subjects:
  {{- range .Values.users }}
  - {kind: User, name: {{ . }}}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reader
  labels:
    {{- toYaml .Values.labels | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
{{- end }}
`;
const CHART = {
  "charts/my app; $(x)/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
  "charts/my app; $(x)/values.yaml": "enabled: true\nusers: [ann]\nlabels: {a: b, c: d, e: f, g: h}\n",
  "charts/my app; $(x)/templates/rbac.yaml": TEMPLATE,
};
const OVERLAY = {
  "k/base/kustomization.yaml": "resources: [rbac.yaml]\n",
  "k/base/rbac.yaml": objectsToYaml([binding("default/editors", "edit", "bob")]),
  "k/prod/kustomization.yaml": "namespace: prod\nnamePrefix: prod-\nresources: [../base]\n",
};
const { cwd } = scratchRepository({
  ...CHART,
  ...OVERLAY,
  "a,b.yaml": "users: [carol]\n",
  "off.yaml": "enabled: false\n",
});
const own = async (args, env = ALL) =>
  (await rolegraphJson(["who-can", "get", "secrets", "--anywhere", ...args], { cwd, env })).items.filter(
    ({ builtIn }) => !builtIn,
  );
const summary = async (...args) =>
  (await own(...args)).flatMap(({ subject: each, grants }) =>
    grants.map((grant) => `${each.name} ${qualifiedName(grant.binding)}`),
  );

test("a chart is rendered with its values, release and namespace, and places point into its template", async () => {
  const [{ subject: who, grants }] = await own([
    "--render",
    "-f",
    "charts",
    "--values",
    "a,b.yaml",
    "--release",
    "shop",
    "--default-namespace",
    "east",
  ]);
  const file = "charts/my app; $(x)/templates/rbac.yaml";
  expect([who.name, grants]).toMatchObject([
    "carol",
    [
      {
        binding: { name: "shop-reader", namespace: "east", source: { file, line: 2 } },
        origin: { source: { file, line: 22 } },
      },
    ],
  ]);
  expect(await summary(["--render", "-f", "charts", "--values", "off.yaml"])).toEqual([]);
});

test("a kustomization is built by kustomize or else kubectl, and a base only through its overlay", async () => {
  expect(await summary(["-k", "k/prod"], pathWith(ensureControlPlane().kubectl))).toEqual(["bob prod/prod-editors"]);
  expect(await summary(["--render", "-f", "."])).toEqual(["ann default/release-name-reader", "bob prod/prod-editors"]);
});

test("nothing is run unless asked, and the answer then says what is missing", async () => {
  expect(await rolegraph("who-can get secrets -f .", { cwd, env: ALL })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--render"),
  });
});

test.each([
  ["--render -f charts", pathWith(), "helm is needed to render charts/my app"],
  ["-k k/prod", pathWith(), "kustomize or kubectl is needed to build k/prod"],
  ["--render -f charts --values absent.yaml", ALL, "Cannot read absent.yaml: it does not exist"],
  ["-k charts", ALL, "holds no kustomization.yaml"],
  ["-f charts --values off.yaml", ALL, "Add --render"],
])("%s names what is missing or failed", async (args, env, cause) => {
  expect(await rolegraph(`roles ${args}`, { cwd, env })).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(cause),
  });
});

test("--since builds the old side too, with its own base, values and the fetched dependencies", async () => {
  const parent = {
    "app/Chart.yaml":
      "apiVersion: v2\nname: parent\nversion: 1.0.0\ndependencies: [{name: app, version: 1.0.0, repository: https://charts.example.test}]\n",
    ".gitignore": "*.tgz\n",
  };
  const repository = scratchRepository({ ...OVERLAY, ...parent, "prod.yaml": "app: {users: [ann]}\n" });
  execFileSync(helm, [
    "package",
    path.join(cwd, "charts/my app; $(x)"),
    "--destination",
    path.join(repository.cwd, "app/charts"),
  ]);
  repository.write({
    "k/base/rbac.yaml": OVERLAY["k/base/rbac.yaml"].replace("bob", "dave"),
    "prod.yaml": "app: {users: [ann, eve]}\n",
  });
  const { items } = await rolegraphJson("diff --since HEAD -k k/prod --render -f app --values prod.yaml", {
    cwd: repository.cwd,
    env: ALL,
  });
  expect(items.map(({ subject: each, namespace, gained }) => `${each.name} ${namespace} ${gained.length > 0}`)).toEqual(
    ["bob prod false", "dave prod true", "eve default true"],
  );
});
