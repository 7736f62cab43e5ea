/** Changes that deploy something which was in the repository all along, or stop deploying it. */
import { expect, test } from "vitest";
import {
  ADMIN,
  application,
  bind,
  bootstrapped,
  chartAt,
  fluxSource,
  kustomization,
  object,
  REMOTE,
  repository,
  yaml,
} from "../support/gitops.ts";

const COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [admin.yaml]\n";
const overlay = (more = "") => `resources: [../../base]\n${more}`;
const OVERLAYS = {
  "base/kustomization.yaml": "resources: [a.yaml]\n",
  "base/a.yaml": yaml(bind("view", "ann")),
  "overlays/prod/kustomization.yaml": overlay(),
  "overlays/staging/kustomization.yaml": overlay(),
};

test("to list a file that lay beside the overlay is a gain", async () => {
  const { gate } = repository({ ...OVERLAYS, "overlays/prod/ops.yaml": ADMIN });
  expect((await gate({ "overlays/prod/kustomization.yaml": "resources: [../../base, ops.yaml]\n" })).status).toBe(1);
});

test("to stop ignoring a template is a gain", async () => {
  const { gate } = repository({
    ...chartAt("app"),
    "app/.helmignore": "debug.yaml\n",
    "app/templates/debug.yaml": ADMIN,
  });
  expect((await gate({ "app/.helmignore": undefined })).status).toBe(1);
});

test("to use a component is a gain, and to stop is none for the other clusters", async () => {
  const { gate, commit } = repository({
    ...OVERLAYS,
    "components/debug/kustomization.yaml": COMPONENT,
    "components/debug/admin.yaml": ADMIN,
  });
  const using = { "overlays/staging/kustomization.yaml": overlay("components: [../../components/debug]\n") };
  expect((await gate(using)).status).toBe(1);
  commit(using);
  expect((await gate({ "overlays/staging/kustomization.yaml": overlay() })).status).toBe(0);
});

test("to call a module is a gain, and to stop is none for the other clusters", async () => {
  const binding = (role, user) => `resource "kubernetes_cluster_role_binding_v1" "${user}" {
  metadata { name = "${user}" }
  role_ref {
    kind = "ClusterRole"
    name = "${role}"
  }
  subject {
    kind = "User"
    name = "${user}"
  }
}
`;
  const { gate, commit } = repository({
    "envs/prod/main.tf": binding("view", "ann"),
    "envs/staging/main.tf": binding("view", "ann"),
    "modules/debug/main.tf": binding("cluster-admin", "mallory"),
  });
  const calling = { "envs/staging/debug.tf": 'module "debug" {\n  source = "../../modules/debug"\n}\n' };
  expect((await gate(calling)).status).toBe(1);
  commit(calling);
  expect((await gate({ "envs/staging/debug.tf": undefined })).status).toBe(0);
});

test("master beside main is another branch, and so is the pull request's own", async () => {
  const following = (targetRevision) => ({
    "argocd/app.yaml": yaml(application("shop", { path: "shop", targetRevision })),
  });
  const { gate, git, commit } = repository({ ...following("HEAD"), "shop/a.yaml": yaml(bind("view", "ann")) });
  git("switch", "-c", "master");
  commit({ "shop/admin.yaml": ADMIN });
  git("switch", "-c", "topic", "main");
  expect((await gate(following("master"))).status).toBe(1);
  expect((await gate(following("topic"))).status).toBe(2);
  expect((await gate(following("main"))).status).toBe(0);
});

test("to drop the account of a Kustomization from a source that others change is a gap", async () => {
  const tenant = (spec) => ({
    "clusters/one/tenant.yaml": yaml(
      fluxSource("GitRepository", "flux-system/team", { url: REMOTE, ref: { branch: "team" } }),
      kustomization("team", "./app", { sourceRef: { kind: "GitRepository", name: "team" }, ...spec }),
    ),
  });
  const { gate, git } = repository({
    ...bootstrapped("one"),
    ...tenant({ serviceAccountName: "team" }),
    "app/a.yaml": yaml(bind("view", "ann")),
  });
  git("branch", "team");
  expect((await gate(tenant({}))).status).toBe(2);
  expect((await gate(tenant({ serviceAccountName: "team", interval: "1h" }))).status).toBe(0);
});

test("a cluster's new label touches the gap of a clusters generator", async () => {
  const cluster = (env) => ({
    "argocd/prod.yaml": yaml({
      ...object("v1", "Secret", "argocd/prod", { stringData: { name: "prod" } }),
      metadata: { name: "prod", namespace: "argocd", labels: { "argocd.argoproj.io/secret-type": "cluster", env } },
    }),
  });
  const spec = {
    generators: [{ clusters: { selector: { matchLabels: { env: "staging" } } } }],
    template: application("debug", { path: "debug" }),
  };
  const { gate } = repository({
    ...cluster("prod"),
    "argocd/set.yaml": yaml(object("argoproj.io/v1alpha1", "ApplicationSet", "argocd/debug", { spec })),
  });
  expect((await gate(cluster("staging"))).status).toBe(2);
  expect((await gate({ "README.md": "Hello" })).status).toBe(0);
});
