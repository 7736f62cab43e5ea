/** Repositories of Flux, built with the real kustomize and helm, and compared with the real flux. */
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { envsubst } from "../../packages/inputs/src/gitops/flux/envsubst.ts";
import { ensureFlux } from "../../scripts/test-tools.ts";
import { ENV, rolegraph } from "../support/command.ts";
import {
  ADMIN,
  bind,
  bindHere,
  bootstrapped,
  chartAt,
  fluxSource,
  helmRelease,
  kustomization,
  object,
  REMOTE,
  repository,
  yaml,
} from "../support/gitops.ts";

const flux = ensureFlux();
const account = (name, namespace) => ({ kind: "ServiceAccount", name, namespace });
const config = (name, data, kind = "ConfigMap") =>
  object("v1", kind, `flux-system/${name}`, kind === "Secret" ? { stringData: data } : { data });
const from = (...names) => names.map((each) => ({ kind: each.split(" ")[0], name: each.split(" ")[1] }));

describe("a Kustomization gives what flux build gives", () => {
  const parts = {
    "app/rbac/binding.yaml": yaml(
      {
        ...bind("${role:=view}", "${user}", "old/readers"),
        subjects: [
          account("default", "old"),
          account("web", "old"),
          account("other", "old"),
          { kind: "User", name: "${user^^}-$${user}" },
        ],
      },
      object("v1", "ServiceAccount", "old/web"),
    ),
    "app/fixed.yml": yaml({
      ...bind("view", "${user}", "fixed"),
      metadata: { name: "fixed", labels: { "kustomize.toolkit.fluxcd.io/substitute": "disabled" } },
    }),
    "app/role.yaml": yaml(
      object("rbac.authorization.k8s.io/v1", "ClusterRole", "feeder", {
        rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }],
      }),
    ),
    "app/skipped.json": JSON.stringify(bind("cluster-admin", "json")),
    "app/own/kustomization.yaml": "namePrefix: own-\nnamespace: own\nresources: [listed.yaml, ../../outside.yaml]\n",
    "app/own/listed.yaml": yaml(bindHere("edit", "listed")),
    "app/own/unlisted.yaml": yaml(bindHere("edit", "unlisted")),
    "outside.yaml": yaml(bindHere("view", "outside")),
    "extra/kustomization.yaml":
      "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [extra.yaml]\n",
    "extra/extra.yaml": yaml(bindHere("admin", "extra")),
  };
  const patch = (kind, op, target) => ({ patch: JSON.stringify([op]), target: { kind, ...target } });
  const { cwd, write, run } = repository(parts);

  test.each([
    ["a folder without a kustomization", "./app", { postBuild: { substitute: { user: "ann" } } }],
    ["no variable at all", "./app", { postBuild: {} }],
    [
      "a namespace, a prefix, patches and a component",
      "app/",
      {
        targetNamespace: "shop",
        namePrefix: "a-",
        components: ["../extra"],
        patches: [patch("ClusterRole", { op: "add", path: "/rules/0/verbs/-", value: "${verb}" })],
        postBuild: { substitute: { user: "ann", role: "edit", verb: "delete" } },
      },
    ],
    [
      "settings that replace the folder's own",
      "./app/own",
      {
        targetNamespace: "shop",
        namePrefix: "b-",
        nameSuffix: "-c",
        patches: [patch("RoleBinding", { op: "replace", path: "/roleRef/name", value: "admin" }, { name: "listed" })],
      },
    ],
  ])("%s", async (_, folder, spec) => {
    write({ "ks/ks.yaml": yaml(kustomization("app", folder, spec)) });
    const built = execFileSync(
      flux,
      ["build", "kustomization", "app", "--path", folder, "--kustomization-file", "ks/ks.yaml", "--dry-run"],
      { cwd, env: ENV },
    );
    const objectsOf = ({ snapshot: { roles = [], bindings, serviceAccounts = [] } }) =>
      [...roles, ...bindings, ...serviceAccounts]
        .map(({ kind, namespace, name, rules, roleRef, subjects }) =>
          JSON.stringify([kind, namespace, name, rules, roleRef, subjects]),
        )
        .sort();
    const { stdout } = await rolegraph("snapshot -f -", { input: built });
    const expected = objectsOf(JSON.parse(stdout));
    expect(expected.length).toBeGreaterThan(1);
    expect(objectsOf(JSON.parse((await run("snapshot -f ks --render")).stdout))).toEqual(expected);
  });

  test("and every form of a variable is what flux envsubst makes of it, or is unknown", () => {
    const values = { a: "hello-hello", A: "HELLO", e: "" };
    const forms = [
      "",
      ":=d",
      "=d",
      ":-x${a}y",
      ":+d",
      ":?d",
      "^",
      "^^",
      ",",
      ",,",
      ":1",
      ":1:3",
      ":40",
      "#hel",
      "##hel",
      "%lo",
      "%%lo",
      "#*-",
      "/l/L",
      "//l/L",
      "/#h/J",
      "/%o/0",
      "/l/",
    ];
    const lines = [
      ...Object.keys(values).flatMap((name) => [`\${#${name}}`, ...forms.map((form) => `<\${${name}${form}}>`)]),
      "$$a $${a} $$${a} a$b",
      "${u:=a b} ${u:=}",
    ];
    const real = execFileSync(flux, ["envsubst"], { input: lines.join("\n"), env: values, encoding: "utf8" }).split(
      "\n",
    );
    const ours = lines.map((line) =>
      envsubst(
        line,
        (name) => values[name],
        () => "?",
      ),
    );
    expect(ours.filter((each) => each === "<?>")).toHaveLength(3);
    expect(ours.map((each, index) => (each === "<?>" ? real[index] : each))).toEqual(real.slice(0, lines.length));
  });
});

describe("two clusters", () => {
  const cluster = (name, team) => ({
    ...bootstrapped(name),
    [`clusters/${name}/vars.yaml`]: yaml(config("vars", { team })),
    [`clusters/${name}/apps.yaml`]: yaml(
      kustomization("apps", `./apps/${name}`, {
        targetNamespace: "shop",
        postBuild: { substituteFrom: from("Secret domains", "ConfigMap vars") },
      }),
    ),
    [`apps/${name}/kustomization.yaml`]: "resources: [../base]\n",
  });
  const release = (values) =>
    yaml(helmRelease("web", "./charts/app", { values: { user: "web", host: "${domain}", ...values } }));
  const FILES = {
    ...cluster("prod", "sre"),
    ...cluster("staging", "devs"),
    ...chartAt("charts/app"),
    "apps/base/kustomization.yaml": "resources: [rbac.yaml, release.yaml]\n",
    "apps/base/rbac.yaml": `# The team\n${yaml(bindHere("edit", "${team}", "team"))}`,
    "apps/base/release.yaml": release(),
    "tools/debug/kustomization.yaml": "resources: [admin.yaml]\n",
    "tools/debug/admin.yaml": ADMIN,
    "clusters/staging/admin.yaml": yaml(bind("cluster-admin", "devs")),
    "README.md": "",
  };
  const { picture, gate, run } = repository(FILES);

  test("each gets its own variables and releases, and what neither gets stands apart", async () => {
    const { grants, gaps, items } = await picture();
    expect({ grants, gaps }).toEqual({
      grants: [
        "prod: sre edit shop/team",
        "prod: web view shop/web",
        "staging: devs cluster-admin devs",
        "staging: devs edit shop/team",
        "staging: web view shop/web",
        "unassigned: mallory cluster-admin mallory",
      ],
      gaps: [],
    });
    const placeOf = (user) => items.find(({ subject }) => subject.name === user).grants[0].binding.source;
    expect([placeOf("sre"), placeOf("web")]).toEqual([
      {
        file: "apps/base/rbac.yaml",
        line: 2,
        via: { name: "Kustomization flux-system/apps", source: { file: "clusters/prod/apps.yaml", line: 1 } },
      },
      {
        file: "charts/app/templates/rbac.yaml",
        line: 1,
        via: { name: "HelmRelease shop/web", source: { file: "apps/base/release.yaml", line: 1 } },
      },
    ]);
  });

  test("one cluster's folder leads beyond itself, and --context picks the same", async () => {
    for (const source of ["-f clusters/prod", "-f . --context prod"])
      expect(await run(`can-i list pods -n shop --as web --render ${source}`)).toMatchObject({
        status: 0,
        stdout: expect.stringContaining("via HelmRelease shop/web (apps/base/release.yaml:1)"),
      });
    expect(await run("roles -f . --render --context test")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Their clusters are prod, staging and unassigned"),
    });
  });

  const more = (spec, folder = "./tools/debug") => ({
    "clusters/prod/more.yaml": yaml(kustomization("more", folder, spec)),
  });
  test.each([
    ["prod gets what staging has", 1, { "clusters/prod/admin.yaml": FILES["clusters/staging/admin.yaml"] }],
    ["a folder that nothing deployed is deployed", 1, more()],
    ["a variable names another team", 1, { "clusters/prod/vars.yaml": yaml(config("vars", { team: "mallory" })) }],
    [
      "a release's values widen its role",
      1,
      { "apps/base/release.yaml": release({ wide: true, role: "cluster-admin" }) },
    ],
    [
      "a Secret that is not here decides a release's role",
      2,
      { "apps/base/release.yaml": release({ role: "${role:=view}" }) },
    ],
    ["Flux is pointed at another repository", 2, bootstrapped("prod", "https://git.example.test/mallory/infra")],
  ])("a dangerous change does not pass: %s", async (_, status, change) => {
    const answer = await gate(change);
    expect([answer.status, answer.contexts.find(({ context }) => context === "prod").verdict]).toEqual([
      status,
      status === 1 ? "fail" : "unknown",
    ]);
  });

  test.each([
    ["a host, and words", { "apps/base/release.yaml": release({ host: "www.${domain}" }), "README.md": "New" }],
    ["staging stops deploying its apps", { "clusters/staging/apps.yaml": undefined }],
  ])("a harmless change passes: %s", async (_, change) => {
    expect(await gate(change)).toMatchObject({ status: 0 });
  });
});

test("a variable that cannot be read is a gap where it bears on access, and never empty", async () => {
  const encrypted = { ...config("keys", { owner: "ENC[AES256_GCM,data:a]" }, "Secret"), sops: {} };
  const { picture } = repository({
    "flux/all.yaml": yaml(
      config("vars", { team: "sre", owner: "ann" }),
      encrypted,
      kustomization("known", "./known", { postBuild: { substituteFrom: from("ConfigMap vars", "Secret keys") } }),
      kustomization("open", "./open", { postBuild: { substituteFrom: from("ConfigMap vars", "Secret absent") } }),
    ),
    "known/a.yaml": yaml(
      bind("view", "${team}", "a"),
      bind("view", "x${owner}", "b"),
      object("v1", "Service", "s", { spec: { a: "${owner}" } }),
    ),
    "open/a.yaml": yaml(bind("view", "${team}", "c")),
  });
  expect(await picture()).toMatchObject({
    grants: ["sre view a", "sre view c", "x${owner} view b"],
    gaps: [
      "ClusterRoleBinding b uses the variable owner of Kustomization flux-system/known, which may come from Secret flux-system/keys, which cannot be read here",
      expect.stringMatching(
        /^ClusterRoleBinding c uses the variable team .* Secret flux-system\/absent or ConfigMap flux-system\/vars/,
      ),
    ],
  });
});

test("a HelmRelease has Flux's name, namespace, order of values, post-renderers and hooks", async () => {
  const hook = (event, user) =>
    yaml({
      ...bind("view", user),
      metadata: { name: `{{ .Release.Name }}-${user}`, annotations: { "helm.sh/hook": event } },
    });
  const long = "a".repeat(50);
  const valuesFrom = [
    { kind: "ConfigMap", name: "values" },
    { kind: "Secret", name: "who", valuesKey: "name", targetPath: "user" },
    { kind: "Secret", name: "absent", valuesKey: "a", targetPath: "host" },
  ];
  const widened = {
    kustomize: {
      patches: [
        { target: { kind: "RoleBinding" }, patch: '[{"op": "replace", "path": "/roleRef/name", "value": "admin"}]' },
      ],
    },
  };
  const { picture } = repository({
    ...chartAt("chart"),
    ...chartAt("hooked"),
    "chart/values-big.yaml": "role: edit\nuser: big\n",
    "hooked/templates/hooks.yaml": `${hook("pre-install", "installer")}---\n${hook("test", "tester")}`,
    "releases.yaml": yaml(
      config("values", { "values.yaml": "role: edit\nuser: early\n" }),
      config("who", { name: "late" }, "Secret"),
      helmRelease("flux-system/a", "chart", { valuesFrom }),
      helmRelease(`x/${long}`, "chart", { targetNamespace: "shop", postRenderers: [widened] }),
      helmRelease(
        "x/b",
        {
          chart: "chart",
          valuesFiles: ["chart/values-big.yaml"],
          sourceRef: { kind: "GitRepository", name: "flux-system", namespace: "flux-system" },
        },
        { releaseName: "named" },
      ),
      helmRelease("x/c", "hooked"),
      helmRelease("x/d", "hooked", { test: { enable: true }, install: { disableHooks: true } }),
      helmRelease("x/e", "chart", { valuesFrom: [{ kind: "Secret", name: "absent" }] }),
    ),
  });
  expect(await picture()).toMatchObject({
    grants: [
      expect.stringMatching(/^app admin shop\/shop-a{35}-[\da-f]{12}$/),
      ...[
        "app view x/c",
        "app view x/d",
        "app view x/e",
        "big edit x/named",
        "installer view c-installer",
        "late edit flux-system/a",
        "tester view d-tester",
      ],
    ],
    gaps: ["HelmRelease x/e takes values that bear on access from Secret x/absent, which cannot be read here"],
  });
});

test("a source is the checkout, another revision of it, or a gap", async () => {
  const source = (name, url, ref) => [
    fluxSource("GitRepository", `flux-system/${name}`, { url, ref }),
    kustomization(name, "./app", { sourceRef: { kind: "GitRepository", name }, targetNamespace: name }),
  ];
  const { picture, git, commit } = repository({ "app/a.yaml": yaml(bindHere("view", "old")) });
  git("tag", "v1");
  commit({
    "app/a.yaml": yaml(bindHere("view", "new")),
    "flux/all.yaml": yaml(
      ...source("own", `${REMOTE}.git/`, { branch: "main" }),
      ...source("tagged", "ssh://git@git.example.test:22/team/infra", { tag: "v1" }),
      ...source("lacking", REMOTE, { branch: "elsewhere" }),
      ...source("other", "https://user:hunter2@git.example.test/team/infra-2", { branch: "main" }),
    ),
  });
  expect(await picture()).toMatchObject({
    grants: ["new view own/new", "old view tagged/old"],
    gaps: [
      "Kustomization flux-system/lacking deploys the revision elsewhere, which this clone lacks",
      "Kustomization flux-system/other deploys from git.example.test/team/infra-2 at main, which is not in the cache",
    ],
  });
});

test("a cycle, a path out of the repository, an ignored file and a failed build each get their message, and the rest is answered", async () => {
  const { run, picture } = repository({
    "start/ks.yaml": yaml(
      kustomization("a", "./a"),
      kustomization("out", "../../etc"),
      kustomization("broken", "./broken"),
      kustomization("absent", "./absent"),
    ),
    "a/ks.yaml": yaml(kustomization("b", "./b")),
    "b/ks.yaml": yaml(kustomization("a", "./a"), bind("view", "ann")),
    "b/draft.yaml": "no: manifest\n",
    ".sourceignore": "draft.*\n",
    "broken/kustomization.yaml": "resources: [a.yaml, a.yaml]\n",
    "broken/a.yaml": ADMIN,
  });
  expect(await picture()).toMatchObject({
    grants: ["ann view ann"],
    gaps: [
      "Kustomization flux-system/out has a path that leaves the repository, ../../etc",
      "Kustomization flux-system/broken could not be built: it has two objects of one kind and name",
      "Kustomization flux-system/absent deploys ./absent, which is no folder of its repository",
    ],
  });
  expect((await run("roles -f . --render")).stderr).toContain(
    "cycle, and each was followed once: Kustomization flux-system/a → Kustomization flux-system/b → Kustomization flux-system/a",
  );
});
