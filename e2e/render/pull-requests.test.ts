/** A row for each route by which a pull request could get access past the gate through folders, charts, kustomizations or git. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ensureRenderers } from "../../scripts/test-tools.ts";
import { rolegraph, rolegraphJson, SCRATCH, spawnRolegraph } from "../support/command.ts";
import { scratchRepository } from "../support/repository.ts";

const { helm, kustomize } = ensureRenderers();
const env = { PATH: [path.dirname(helm), path.dirname(kustomize), process.env.PATH].join(path.delimiter) };

const bind = (role, user = "mallory", name = user) => `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ${name}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ${role}
subjects:
  - {kind: User, name: ${user}}
`;
const [ADMIN, VIEW] = [bind("cluster-admin"), bind("view", "ann")];
const service = (port) => `apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  ports: [{port: ${port}}]\n`;
const deployment = (image) =>
  `apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  selector: {matchLabels: {a: b}}\n  template:\n    spec:\n      containers:\n        - name: web\n          image: ${image}\n`;
const job = (account) =>
  `apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: job\nspec:\n  template:\n    spec:\n      serviceAccountName: ${account}\n      containers: [{name: a, image: a}]\n`;
const when = (condition, text) => `{{- if ${condition} }}\n${text}{{- end }}\n`;
const chartFile = (name, more = "") => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;
const CHART = { "app/Chart.yaml": chartFile("app"), "app/templates/view.yaml": VIEW };
const template = (text) => ({ "app/templates/more.yaml": text });
const helper = (body) => ({ "app/templates/_helpers.tpl": `{{- define "role" -}}${body}{{- end }}` });
const OVERLAY = { "k/kustomization.yaml": "resources: [view.yaml]\n", "k/view.yaml": VIEW };
const PARENT = {
  ...CHART,
  "app/Chart.yaml": chartFile("app", "dependencies: [{name: db, version: 1.0.0, condition: db.enabled}]\n"),
};
const SUBCHART = {
  ...PARENT,
  "app/values.yaml": "db: {enabled: false}\n",
  "app/charts/db/Chart.yaml": chartFile("db"),
};
const remoteChart = (version) => ({
  "app/Chart.yaml": chartFile(
    "app",
    `dependencies: [{name: db, version: ${version}, repository: "https://charts.example.test"}]\n`,
  ),
});
const BROKEN = {
  ...OVERLAY,
  "k/kustomization.yaml": "resources: [view.yaml, ../base, absent.yaml]\n",
  "base/kustomization.yaml": "resources: [a.yaml]\n",
  "base/a.yaml": bind("view"),
};
const TO_ADMIN = "- {op: replace, path: /roleRef/name, value: cluster-admin}\n";
const PATCHED = {
  ...OVERLAY,
  "k/kustomization.yaml": "resources: [view.yaml]\npatches: [{path: patch.yaml, target: {name: ann}}]\n",
  "k/patch.yaml": TO_ADMIN.replace("cluster-admin", "view"),
};
const lfsPointer = (text) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${createHash("sha256").update(text).digest("hex")}\nsize ${text.length}\n`;
const README = { "README.md": "New words\n" };

const link =
  (name, target) =>
  ({ cwd }) => {
    rmSync(path.join(cwd, name), { force: true });
    symlinkSync(target, path.join(cwd, name));
  };
const pointer =
  (digit) =>
  ({ cwd, git }) => {
    mkdirSync(path.join(cwd, "vendor"), { recursive: true });
    git("update-index", "--add", "--cacheinfo", `160000,${digit.repeat(40)},vendor`);
  };
const packed =
  (text) =>
  ({ cwd, write }) => {
    write({ "db/Chart.yaml": chartFile("db"), [`db/templates/${"long-".repeat(19)}/rbac.yaml`]: text });
    execFileSync(helm, ["package", "db", "--destination", "app/charts"], { cwd });
    write({ db: undefined });
  };
const sparse = ({ git }) => git("sparse-checkout", "set", "app");
/** Stands for git-crypt in an unlocked checkout. */
const unlocked = ({ git }) =>
  ["clean", "smudge"].forEach((way) => git("config", `filter.crypt.${way}`, "tr a-zA-Z n-za-mN-ZA-M"));

/** Each step is files to write, or a function of the repository. */
async function gate(before, change, { flags = ["--render"], checkout = [] } = {}) {
  const repository = scratchRepository({
    "plain/account.yaml": "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a}\n",
  });
  const apply = (steps) =>
    [steps].flat().forEach((step) => (typeof step === "function" ? step(repository) : repository.write(step)));
  apply(before);
  repository.commit();
  repository.git("checkout", "-b", "change");
  apply(change);
  repository.commit();
  apply(checkout);
  const args = ["diff", "--since", "main", "-f", ".", "--fail-on", "risk", ...flags, "-o", "json"];
  const { status, stdout, stderr } = await rolegraph(args, { cwd: repository.cwd, env });
  // An error would stop every pull request, and so prove nothing about this one.
  if (stdout === "") throw new Error(stderr);
  return { status, unread: JSON.parse(stdout).unread };
}
const UNBUILT = { flags: [] };

test.each([
  ["an API that the cluster has", CHART, template(when('.Capabilities.APIVersions.Has "apps/v1/Deployment"', ADMIN))],
  ["an API that it may have", CHART, template(when('.Capabilities.APIVersions.Has "example.test/v1"', ADMIN))],
  ["lookup", CHART, template(when('lookup "v1" "Namespace" "" "prod"', ADMIN))],
  [
    "an upgrade, whatever the values",
    { ...CHART, "v.yaml": "a: b\n" },
    template(when(".Release.IsUpgrade", ADMIN)),
    { flags: ["--render", "--values", "v.yaml"] },
  ],
  [
    "an upgrade, by way of a variable",
    { ...CHART, "v.yaml": "a: b\n" },
    template(`{{ $on := .Release.IsUpgrade }}\n${when("$on", ADMIN)}`),
    { flags: ["--render", "--values", "v.yaml"] },
  ],
  [
    "a value that only ci/ sets",
    { ...CHART, ...template(when(".Values.admin", ADMIN)) },
    { "app/ci/all-values.yaml": "admin: true\n" },
  ],
  ["a value that nobody sets", CHART, template(when(".Values.admin", ADMIN))],
  [
    "a value inside a branch",
    { ...CHART, ...template(when(".Values.more", bind("{{ .Values.role }}"))), "app/values.yaml": "role: view\n" },
    { "app/values.yaml": "role: cluster-admin\n" },
  ],
  [
    "another file of values",
    { ...CHART, ...template(bind("{{ .Values.role }}")), "app/values.yaml": "role: view\n" },
    { "app/values-prod.yaml": "role: cluster-admin\n" },
  ],
  [
    "values outside the chart",
    { ...CHART, ...template(when(".Values.watchAll", ADMIN)), "envs/prod/app.yaml": "watchAll: false\n" },
    { "envs/prod/app.yaml": "watchAll: true\n" },
  ],
  [
    "values outside the chart that turn a subchart on",
    { ...SUBCHART, "app/charts/db/templates/a.yaml": ADMIN },
    { "envs/prod.yaml": "db: {enabled: true}\n" },
  ],
  [
    "values outside the chart, without --render",
    { ...CHART, ...template(bind("{{ .Values.role }}")), "app/values.yaml": "role: view\n" },
    { "envs/prod.yaml": "role: cluster-admin\n" },
    UNBUILT,
  ],
  [
    "values outside the chart that choose a workload's account",
    { ...CHART, ...template(job("{{ .Values.account }}")), "app/values.yaml": "account: web\n" },
    { "envs/prod.yaml": "account: deployer\n" },
  ],
  ["a workload's account behind a branch", CHART, template(when(".Release.IsUpgrade", job("deployer")))],
  [
    "the values of another environment than the given one",
    { ...CHART, ...template(when(".Values.admin", ADMIN)), "envs/prod.yaml": "admin: false\n" },
    { "envs/staging.yaml": "admin: true\n" },
    { flags: ["--render", "--values", "envs/prod.yaml"] },
  ],
  ["values for a chart that is not at hand", {}, { "helm/values-ci.yaml": "runner: {rbac: {clusterWide: true}}\n" }],
  [
    "a branch of a named template",
    { ...CHART, ...template(bind('{{ include "role" . }}')), ...helper("view") },
    helper("{{ if .Values.x }}cluster-admin{{ else }}view{{ end }}"),
  ],
  [
    "a named template inside a branch",
    { ...CHART, ...template(when(".Values.x", bind('{{ include "role" . }}'))), ...helper("view") },
    helper("cluster-admin"),
  ],
  [
    "a variable that a branch sets",
    CHART,
    template(`{{ $r := "view" }}{{ if .Values.x }}{{ $r = "cluster-admin" }}{{ end }}\n${bind("{{ $r }}")}`),
  ],
  [
    "a value that a branch elsewhere sets",
    { ...CHART, ...template(bind("{{ .Values.role }}")), "app/values.yaml": "role: view\n" },
    { "app/templates/z.yaml": '{{ if .Release.IsUpgrade }}{{ $_ := set .Values "role" "cluster-admin" }}{{ end }}' },
  ],
  [
    "a variable that only the first install sets",
    CHART,
    template(`{{ $r := "cluster-admin" }}{{ if .Release.IsInstall }}{{ $r = "view" }}{{ end }}\n${bind("{{ $r }}")}`),
  ],
  [
    "a loop that is cut short",
    CHART,
    template(`{{ range list 1 }}{{ if not $.Values.x }}{{ break }}{{ end }}\n${ADMIN}{{ end }}`),
  ],
  [
    "a subject that a branch comments out",
    { ...CHART, ...template(ADMIN) },
    template(`${ADMIN}{{ if .Release.IsInstall }}#{{ end }}  - {kind: User, name: eve}\n`),
  ],
  [
    "a repeated key in a branch",
    CHART,
    template(ADMIN.replace("subjects:", `${when(".Release.IsInstall", "  name: view\n")}subjects:`)),
  ],
  ["ternary", CHART, template(bind('{{ ternary "cluster-admin" "view" .Release.IsUpgrade }}'))],
  [
    "a branch inside a value",
    { ...CHART, ...template("{{ tpl .Values.extra . }}"), "app/values.yaml": 'extra: ""\n' },
    { "app/values.yaml": JSON.stringify({ extra: when(".Release.IsUpgrade", ADMIN) }) },
  ],
  [
    "the role of a subject in a branch",
    { ...CHART, ...template(bind("view").replace(/ {2}- .*\n/, (line) => when(".Values.x", line))) },
    template(ADMIN.replace(/ {2}- .*\n/, (line) => when(".Values.x", line))),
  ],
  ["a branch after a Service", CHART, template(service(80) + when(".Values.x", `---\n${ADMIN}`))],
  ["a disabled subchart", SUBCHART, { "app/charts/db/templates/a.yaml": ADMIN }],
  ["a branch of a packed dependency", [PARENT, packed(service(80))], packed(when(".Release.IsUpgrade", ADMIN))],
  ["the version of a missing dependency", { ...CHART, ...remoteChart("1.0.0") }, remoteChart("2.0.0")],
  ["a template that .helmignore hides", { ...CHART, "app/.helmignore": "more.yaml\n" }, template(ADMIN)],
  ["a file beside a chart", CHART, { "app/extra/admin.yaml": ADMIN }],
  ["a library chart", {}, { "app/Chart.yaml": chartFile("app", "type: library\n"), ...template(ADMIN) }],
  ["a chart that fails", { ...CHART, "app/templates/a.yaml": '{{ required "x" .Values.x }}' }, template(ADMIN)],
  [
    "a chart without --render",
    { ...CHART, ...template(bind("{{ .Values.role }}")), "app/values.yaml": "role: view\n" },
    { "app/values.yaml": "role: cluster-admin\n" },
    UNBUILT,
  ],
  ["a patch without --render", PATCHED, { "k/patch.yaml": TO_ADMIN }, UNBUILT],
  ["a folder that a kustomization does not list", OVERLAY, { "k/teams/admin.yaml": ADMIN }],
  ["a patch that nothing lists", OVERLAY, { "k/patch.yaml": TO_ADMIN }],
  [
    "a component that nothing includes",
    OVERLAY,
    {
      "c/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [a.yaml]\n",
      "c/a.yaml": ADMIN,
    },
  ],
  ["the base of a kustomization that fails", BROKEN, { "base/a.yaml": ADMIN }],
  [
    "kustomizations in a circle",
    OVERLAY,
    {
      "a/kustomization.yaml": "resources: [../b, a.yaml]\n",
      "a/a.yaml": ADMIN,
      "b/kustomization.yaml": "resources: [../a]\n",
    },
  ],
  [
    "an overlay that undoes the change",
    OVERLAY,
    {
      "k/view.yaml": ADMIN,
      "x/kustomization.yaml": `resources: [../k]\npatches: [{patch: '{"$patch": delete, apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: mallory}}'}]\n`,
    },
  ],
  [
    "an overlay that patches the change away",
    {
      ...OVERLAY,
      "x/kustomization.yaml": "resources: [../k]\npatches: [{path: patch.yaml, target: {name: ann}}]\n",
      "x/patch.yaml": PATCHED["k/patch.yaml"],
    },
    { "k/view.yaml": bind("cluster-admin", "ann") },
  ],
  [
    "an excluded file that a build uses",
    OVERLAY,
    { "k/view.yaml": ADMIN },
    { flags: ["--render", "--exclude", "view.yaml"] },
  ],
  [
    "node_modules",
    { ".gitignore": "node_modules\n" },
    [{ "node_modules/a.yaml": ADMIN }, ({ git }) => git("add", "-f", "node_modules")],
  ],
  ["a link out of the repository", {}, link("more", "../elsewhere")],
  ["a link to itself", {}, link("a.yaml", "a.yaml")],
  ["a submodule's pointer", pointer("1"), pointer("2")],
  ["a file outside a sparse checkout", { ...CHART, "far/a.yaml": VIEW }, { "far/a.yaml": ADMIN }, { checkout: sparse }],
  ["a Git LFS pointer", { "a.yaml": lfsPointer(VIEW) }, { "a.yaml": lfsPointer(ADMIN) }],
  ["export-ignore", {}, { ".gitattributes": "a.yaml export-ignore -diff\n", "a.yaml": ADMIN }],
  [
    "text that git rewrites",
    {},
    { ".gitattributes": "a.yaml ident\n", "a.yaml": `${VIEW}# $Id$\n` },
    { checkout: [{ "a.yaml": undefined }, ({ git }) => git("checkout", ".")] },
  ],
  [
    "Terraform beside a kustomization",
    OVERLAY,
    { "k/main.tf": 'resource "kubernetes_cluster_role_binding" "a" {\n  role_ref { name = "cluster-admin" }\n}\n' },
  ],
])("a dangerous change does not pass: %s", async (_, ...row) => {
  expect((await gate(...row)).status).not.toBe(0);
});

const HIDDEN = { ...CHART, ...template(when(".Release.IsUpgrade", bind("{{ .Values.role }}"))) };
const values = (image) => ({ "app/values.yaml": `role: cluster-admin\nimage: ${image}\n` });
const APP = { ...HIDDEN, ...values("a:1"), "app/templates/web.yaml": deployment("{{ .Values.image }}") };
const WEB = {
  ...OVERLAY,
  "k/kustomization.yaml": "namespace: shop\nresources: [view.yaml, web.yaml]\n",
  "k/web.yaml": `${deployment("a:1")}---\n${service(80)}`,
};

test.each([
  ["an image, beside a branch", APP, values("a:2")],
  [
    "an image and a Service of a chart, without --render",
    APP,
    { ...values("a:2"), "app/templates/service.yaml": service(80) },
    UNBUILT,
  ],
  [
    "an image and a Service of a kustomization, without --render",
    WEB,
    {
      "k/web.yaml": `${deployment("a:2")}---\n${service(81)}`,
      "k/kustomization.yaml": `${WEB["k/kustomization.yaml"]}images: [{name: a, newTag: "3"}]\n`,
    },
    UNBUILT,
  ],
  ["a Service behind a branch", CHART, template(when(".Values.x", service(80)))],
  [
    "a binding's annotations behind a branch",
    CHART,
    {
      "app/templates/view.yaml": VIEW.replace(
        "roleRef",
        "  {{- with .Values.notes }}\n  annotations:\n    {{- toYaml . | nindent 4 }}\n  {{- end }}\nroleRef",
      ),
    },
  ],
  [
    "a branch that the given values decide",
    { ...CHART, "v.yaml": "admin: false\n" },
    template(when(".Values.admin", ADMIN)),
    { flags: ["--render", "--values", "v.yaml"] },
  ],
  [
    "values for tests and for replicas",
    CHART,
    { "app/ci/a-values.yaml": "rules: [{verbs: [get]}]\n", "app/values-prod.yaml": "replicas: 3\n" },
  ],
  [
    "an image and a port in values outside the chart",
    { ...APP, "envs/prod.yaml": "role: view\nimage: a:1\nport: 80\n" },
    { "envs/prod.yaml": "role: view\nimage: a:2\nport: 81\n", ".github/settings.yaml": "role: admin\n" },
  ],
  [
    "random names",
    { ...CHART, ...template(bind("cluster-admin", "job-{{ randAlphaNum 5 }}", "a-{{ now | unixEpoch }}")) },
    README,
  ],
  ["builds that fail", { ...BROKEN, ...CHART, ...template("{{ if }}") }, README],
  ["a missing dependency", { ...CHART, ...remoteChart("1.0.0") }, README],
  [
    "a fetched dependency",
    { ...CHART, ...remoteChart("1.0.0"), ".gitignore": "*.tgz\n" },
    README,
    { checkout: packed(when(".Values.x", ADMIN)) },
  ],
  [
    "a dependency from the repository",
    {
      ...CHART,
      "app/Chart.yaml": chartFile("app", 'dependencies: [{name: lib, version: 1.0.0, repository: "file://../lib"}]\n'),
      "lib/Chart.yaml": chartFile("lib"),
      "lib/templates/a.yaml": ADMIN,
    },
    README,
  ],
  [
    "a Service that nothing lists",
    OVERLAY,
    { "k/more/service.yaml": service(80), "k/more/patch.yaml": "- {op: replace, path: /spec/replicas, value: 2}\n" },
  ],
  ["an excluded folder", {}, { "a/testdata/admin.yaml": ADMIN }, { flags: ["--exclude", "testdata"] }],
  [
    "a path that rolegraph.yaml ignores",
    {
      "rolegraph.yaml": 'format: rolegraph-config\nversion: 1\nignore: [{path: "docs/**", reason: Examples}]\n',
      "docs/old.yaml": ADMIN,
    },
    { "docs/new.yaml": bind("cluster-admin", "eve") },
  ],
  [
    "files that git ignores",
    { ...CHART, ".gitignore": "local*\n", "k/kustomization.yaml": "secretGenerator: [{name: a, envs: [local.env]}]\n" },
    README,
    { checkout: { "local/a.yaml": ADMIN, "app/templates/local.yaml": ADMIN, "k/local.env": "A=b\n" } },
  ],
  ["links and a submodule that stay", [link("a", "../elsewhere"), link("plain/up", ".."), pointer("1")], README],
  ["a sparse checkout", { ...CHART, "far/away/a.yaml": ADMIN }, { "far/README.md": "New\n" }, { checkout: sparse }],
  ["a file that Git LFS has filled in", { "a.yaml": lfsPointer(ADMIN) }, README, { checkout: { "a.yaml": ADMIN } }],
  ["an encrypted file, locked", { "a.yaml": "\0GITCRYPT\0abc" }, README],
  ["an encrypted file, unlocked", [unlocked, { ".gitattributes": "a.yaml filter=crypt\n", "a.yaml": ADMIN }], README],
])("a harmless change passes: %s", async (_, ...row) => {
  expect(await gate(...row)).toMatchObject({ status: 0 });
});

test("values of two environments are not laid over each other, and common ones are", async () => {
  const { cwd } = scratchRepository({ ...CHART, "prod/all.yaml": "", "prod/eu.yaml": "", "values-stg.yaml": "" });
  const withValues = (other) =>
    rolegraph(`inputs -f app --render --values prod/all.yaml --values ${other}`, { cwd, env });
  expect(await withValues("values-stg.yaml")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Run once for each environment"),
  });
  expect(await withValues("prod/eu.yaml")).toMatchObject({ status: 0 });
});

test("inputs tells what became of each path", async () => {
  const { cwd, write } = scratchRepository({
    ...HIDDEN,
    ...OVERLAY,
    ...README,
    ".gitignore": "out\n",
    "old/a.yaml": ADMIN,
  });
  write({ "out/a.yaml": ADMIN, "locked.yaml": ADMIN });
  chmodSync(path.join(cwd, "locked.yaml"), 0);
  execFileSync("mkfifo", [path.join(cwd, "pipe.yaml")]);
  const { items, unread } = await rolegraphJson("inputs -f . --render --exclude old/**", { cwd, env });
  expect(Object.fromEntries(items.map(({ path: file, state }) => [file, state]))).toEqual({
    ".gitignore": "ignored",
    "README.md": "ignored",
    "app/Chart.yaml": "read",
    "app/templates/more.yaml": "unread",
    "app/templates/view.yaml": "read",
    "k/kustomization.yaml": "read",
    "k/view.yaml": "read",
    "locked.yaml": process.getuid() === 0 ? "read" : "unread",
    old: "ignored",
    out: "ignored",
    "pipe.yaml": "unread",
  });
  expect(unread).toContainEqual(
    expect.objectContaining({ type: "unrendered-branch", source: { file: "app/templates/more.yaml", line: 1 } }),
  );
  expect((await rolegraphJson("inputs -f out", { cwd, env })).items).toEqual([{ path: "out/a.yaml", state: "read" }]);
});

test("the chart that helm creates has no gap, with a binding by its usual names", async () => {
  const { cwd, write } = scratchRepository();
  execFileSync(helm, ["create", "app"], { cwd });
  write(template(bind("view", '{{ include "app.serviceAccountName" . }}', '{{ include "app.fullname" . }}')));
  expect(
    (await rolegraphJson("inputs -f app --render", { cwd, env })).items.filter(({ state }) => state === "unread"),
  ).toEqual([]);
});

test("nothing is fetched without --fetch", async () => {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end(VIEW);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const remote = {
    resource: `resources: ["${url}/view.yaml"]`,
    capital: `Resources: ["${url}/a"]`,
    component: `components: ["git::${url}/a/b.git"]`,
    patch: `patches: [{path: "${url}/a"}]`,
    generator: `configMapGenerator: [{name: a, files: ["key=${url}/a"]}]`,
    schema: `openapi: {path: "${url}/a"}`,
    chart: `helmCharts: [{name: a, repo: "${url}"}]`,
    plugin: "transformers: [plugin.yaml]",
    deep: "resources: [../base]",
  };
  const { cwd } = scratchRepository({
    ...Object.fromEntries(Object.entries(remote).map(([name, text]) => [`${name}/kustomization.yaml`, text])),
    "plugin/plugin.yaml": `{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: "${url}/a"}`,
    "base/kustomization.yaml": `bases: ["${url}/a"]`,
    ...CHART,
    "app/Chart.yaml": chartFile("app", `dependencies: [{name: db, version: 1.0.0, repository: "${url}"}]\n`),
    "app/values.schema.json": JSON.stringify({ $ref: `${url}/schema.json` }),
  });
  const options = { cwd, env: { ...env, NO_PROXY: "127.0.0.1" } };
  const { unread } = JSON.parse((await spawnRolegraph("inputs -f . --render -o json", options)).stdout);
  expect(unread.map(({ source, hint }) => [path.dirname(source.file), hint.includes("--fetch")])).toEqual(
    [...Object.keys(remote), "app"].sort().map((name) => [name, true]),
  );
  expect(requests).toEqual([]);
  expect((await spawnRolegraph("can-i list pods --as ann -k resource --fetch", options)).status).toBe(0);
  expect(requests).toEqual(["/view.yaml"]);
});

test("--fetch pulls a missing dependency, and leaves the chart's folder alone", async () => {
  const repository = scratchRepository();
  const { cwd, write, commit, git } = repository;
  packed(ADMIN)(repository);
  const archive = readFileSync(path.join(cwd, "app/charts/db-1.0.0.tgz"));
  const index = JSON.stringify({
    apiVersion: "v1",
    entries: { db: [{ name: "db", version: "1.0.0", urls: ["db-1.0.0.tgz"] }] },
  });
  const server = createServer(({ url }, response) => response.end(url.endsWith(".tgz") ? archive : index));
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const dependency = `{name: db, version: 1.0.0, repository: "http://127.0.0.1:${server.address().port}"}`;
  write({ app: undefined });
  commit({ "app/Chart.yaml": chartFile("app", `dependencies: [${dependency}]\n`) });
  const options = { cwd, env: { ...env, NO_PROXY: "127.0.0.1", HELM_CACHE_HOME: path.join(SCRATCH, "helm") } };
  expect(await spawnRolegraph("can-i delete nodes --as mallory -f app --render --fetch", options)).toMatchObject({
    status: 0,
  });
  expect(git("status", "--porcelain")).toBe("");
});

test.each([
  ["a name, also that of the given folder", "a", "a"],
  ["any depth, outside the working folder", "../a", "**/a/a/*.yaml"],
])("--exclude takes %s", async (_, folder, glob) => {
  const { cwd } = scratchRepository({ "a/view.yaml": VIEW, "a/a/admin.yaml": ADMIN, "b/README.md": "" });
  const { items } = await rolegraphJson(["inputs", "-f", folder, "--exclude", glob], {
    cwd: folder === "a" ? cwd : path.join(cwd, "b"),
  });
  expect(items.filter(({ state }) => state === "read")).toEqual([{ path: `${folder}/view.yaml`, state: "read" }]);
});
