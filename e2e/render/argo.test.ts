/** Repositories of Argo CD, built with the real helm and kustomize. */
import { describe, expect, test } from "vitest";
import { ADMIN, application, bind, bindHere, chartAt, object, REMOTE, repository, yaml } from "../support/gitops.ts";

const to = (name, namespace = "shop") => ({ name, namespace });
const set = (generators, template, more) =>
  object("argoproj.io/v1alpha1", "ApplicationSet", "argocd/set", {
    spec: { generators, template: { metadata: { name: template.metadata.name }, spec: template.spec }, ...more },
  });

describe("an app of apps for two clusters", () => {
  const web = (cluster, helm) =>
    application(
      `web-${cluster}`,
      [
        { repoURL: REMOTE, path: "charts/app", helm: { valueFiles: [`$own/values/${cluster}.yaml`], ...helm } },
        { repoURL: `${REMOTE}.git`, ref: "own" },
      ],
      to(cluster),
    );
  const FILES = {
    "root.yaml": yaml(
      application("root", { path: "apps", directory: { recurse: true, exclude: "{off/*,*.draft.yaml}" } }),
    ),
    "apps/prod/web.yaml": yaml(web("prod")),
    "apps/staging/web.yaml": yaml(
      web("staging", {
        releaseName: "named",
        parameters: [{ name: "user", value: "$ARGOCD_APP_NAME,x" }],
        valuesObject: { role: "admin" },
      }),
    ),
    "apps/team.yaml": yaml(
      application("team", { path: "team" }, { server: "https://10.0.0.1:6443", namespace: "team" }),
      application("tools", { path: "tools", kustomize: { namePrefix: "p-", namespace: "tools" } }, to("staging")),
    ),
    "secret.yaml": yaml({
      ...object("v1", "Secret", "argocd/c", { stringData: { name: "prod", server: "https://10.0.0.1:6443" } }),
      metadata: { name: "c", labels: { "argocd.argoproj.io/secret-type": "cluster" } },
    }),
    ...chartAt("charts/app"),
    "values/prod.yaml": "user: web\n",
    "values/staging.yaml": "role: edit\n",
    "team/a.yaml": yaml(bindHere("edit", "ann"), bind("view", "bob", "own/bob")),
    "tools/kustomization.yaml": "namespace: old\nresources: [a.yaml]\n",
    "tools/a.yaml": yaml(bindHere("view", "carol")),
  };
  const { picture, gate, run } = repository(FILES);

  test("each destination is a context, with Argo CD's order of values and its namespaces", async () => {
    expect(await picture()).toMatchObject({
      grants: [
        "prod: ann edit team/ann",
        "prod: bob view own/bob",
        "prod: web view shop/web-prod",
        "staging: carol view tools/p-carol",
        "staging: web-staging,x admin shop/named",
      ],
      gaps: [],
    });
  });

  test("two clusters are compared", async () => {
    expect((await run("diff -f . --render --context staging --to-context prod")).stdout).toMatch(
      /User ann gets edit in team[^]*RoleBinding team\/ann/,
    );
  });

  test.each([
    ["a file of values", { "values/prod.yaml": "user: web\nwide: true\nrole: cluster-admin\n" }],
    [
      "another destination",
      { "apps/staging/web.yaml": FILES["apps/staging/web.yaml"].replace("name: staging", "name: prod") },
    ],
    [
      "settings in the source's folder",
      { "charts/app/.argocd-source-web-prod.yaml": "helm: {parameters: [{name: role, value: admin}]}\n" },
    ],
    ["a file in a folder", { "team/b.json": JSON.stringify(bind("cluster-admin", "mallory")) }],
  ])("a dangerous change fails: %s", async (_, change) => {
    expect((await gate(change)).contexts).toContainEqual(expect.objectContaining({ context: "prod", verdict: "fail" }));
  });

  test("a value that no role rests on passes", async () => {
    expect(await gate({ "values/prod.yaml": "user: web\nhost: b\n" })).toMatchObject({ status: 0 });
  });
});

describe("an ApplicationSet", () => {
  const { picture, write } = repository({
    ...chartAt("chart"),
    "teams/a/rbac.yaml": yaml(bindHere("edit", "ann")),
    "teams/B_b/rbac.yaml": yaml(bindHere("edit", "bob")),
    "teams/c/README.md": "",
    "settings/eu/one/config.json": JSON.stringify({ team: { user: "ann", role: "edit" } }),
    "settings/us/config.json": JSON.stringify([{ team: { user: "bob", role: "view" } }]),
  });
  const folders = {
    git: { repoURL: REMOTE, revision: "HEAD", directories: [{ path: "teams/*" }, { path: "teams/c", exclude: true }] },
  };
  const files = { git: { repoURL: REMOTE, files: [{ path: "settings/*/config.json" }] } };
  const list = (...elements) => ({ list: { elements } });
  const chart = (name, user, role = "view") =>
    application(name, { path: "chart", helm: { valuesObject: { user, role } } });
  const TEAMS = ["ann edit default/ann", "bob edit default/bob"];

  test.each([
    [
      "git folders",
      set([folders], application("{{path.basenameNormalized}}", { path: "{{ path }}" })),
      ["ann edit a/ann", "app view default/release-name", "bob edit b-b/bob"],
    ],
    [
      "git files",
      set([files], chart("{{path[1]}}", "{{team.user}}", "{{team.role}}")),
      ["ann edit eu/eu", "bob view us/us", ...TEAMS],
    ],
    [
      "a matrix over clusters, with Go templates",
      set(
        [{ matrix: { generators: [list({ cluster: "x" }, { cluster: "y" }), folders] } }],
        application(
          "{{ .cluster }}-{{ .path.basename | normalize }}",
          { path: "{{ .path.path }}" },
          to("{{ .cluster }}", '{{ if eq .cluster "x" }}one{{ else }}two{{ end }}'),
        ),
        { goTemplate: true },
      ),
      [
        "unassigned: app view default/release-name",
        "x: ann edit one/ann",
        "x: bob edit one/bob",
        "y: ann edit two/ann",
        "y: bob edit two/bob",
      ],
    ],
    [
      "a merge, a selector and a patch",
      set(
        [
          {
            merge: {
              mergeKeys: ["name"],
              generators: [
                list({ name: "a", user: "ann", on: "y" }, { name: "b", user: "bob", on: "n" }),
                list({ name: "a", user: "eve" }, { name: "c", on: "y" }),
              ],
            },
            selector: { matchLabels: { on: "y" } },
          },
        ],
        chart("{{ .name }}", "{{ .user }}"),
        { goTemplate: true, templatePatch: 'spec: {source: {helm: {valuesObject: {role: {{ "ADMIN" | lower }} }}}}' },
      ),
      ["eve admin a/a", ...TEAMS],
    ],
  ])("with %s", async (_, written, grants) => {
    write({ "set.yaml": yaml(written) });
    expect(await picture("--render --set host=b")).toMatchObject({ grants: grants.toSorted(), gaps: [] });
  });

  const many = list(...Array.from({ length: 101 }, (_, index) => ({ [`k${index}`]: "a" })));
  test.each([
    [
      set([{ clusters: {} }, list({ name: "a" })], chart("{{name}}", "ann")),
      "has a clusters generator, whose results only Argo CD knows",
    ],
    [
      set([{ matrix: { generators: [many, many] } }], chart("a", "ann")),
      "generates more than the limit of 10,000 Applications",
    ],
    [set([list({})], chart("{{ nope }}", "ann"), { goTemplate: true }), "has a template that could not be evaluated"],
    [
      set([list({})], application("a", { path: "teams/a", plugin: { name: "p" } })),
      "is built by a plugin, which is never run",
    ],
  ])("that cannot be followed is a gap %#", async (written, reason) => {
    write({ "set.yaml": yaml(written) });
    expect((await picture()).gaps).toContainEqual(expect.stringContaining(reason));
  });
});

test("the values of a set that only Argo CD can expand touch its gap", async () => {
  const source = [
    { repoURL: "https://charts.example.test", chart: "db", helm: { valueFiles: ["$own/values/{{name}}/db.yaml"] } },
    { repoURL: REMOTE, ref: "own" },
  ];
  const { gate } = repository({
    "set.yaml": yaml(set([{ clusters: {} }], application("db", source))),
    "values/a/db.yaml": "watch: one\n",
  });
  expect(await gate({ "values/a/db.yaml": "watch: all\n" })).toMatchObject({
    status: 2,
    unread: [{ change: "changed" }],
  });
  expect(await gate({ "other.yaml": "watch: all\n" })).toMatchObject({ status: 0 });
});

test("to move a manifest that nothing deployed into a deployed folder is a gain", async () => {
  const { gate } = repository({
    "root.yaml": yaml(application("root", { path: "deploy" })),
    "deploy/a.yaml": yaml(bind("view", "ann")),
    "attic/admin.yaml": ADMIN,
  });
  expect(await gate({ "attic/admin.yaml": undefined, "deploy/admin.yaml": ADMIN })).toMatchObject({ status: 1 });
});
