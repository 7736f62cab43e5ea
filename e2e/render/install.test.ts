import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect, test } from "vitest";
import { binding } from "../../packages/rbac/src/testing/build.ts";
import { ensureRenderers } from "../../scripts/test-tools.ts";
import { rolegraph } from "../support/command.ts";
import { argumentsIn, DEPLOY, objectsIn, PREFIX_FLAGS, renderChart, renderKustomization } from "../support/installs.ts";
import { fileOf } from "../support/objects.ts";
import { planeForFile } from "../support/plane.ts";

const plane = await planeForFile();
const CHECKS = path.join(DEPLOY, "checks.yaml");
const EVERYTHING = [
  "--set",
  "ingress.enabled=true,ingress.className=nginx,storage.enabled=true",
  "--set-file",
  `policy=${CHECKS}`,
];
const INSTALLS = {
  rolegraph: renderKustomization(),
  plain: renderChart("-n", "plain", ...PREFIX_FLAGS),
  full: renderChart("-n", "full", ...PREFIX_FLAGS, ...EVERYTHING),
  token: renderChart("-n", "token", "--set", "signIn.mode=token"),
};

test.each(Object.entries(INSTALLS))(
  "the install in %s applies, and passes lint, risks and its checks",
  async (namespace, input) => {
    for (const command of [
      "lint --fail-on note",
      "risks --fail-on note",
      "escalations --fail-on note",
      `check --policy ${CHECKS}`,
    ])
      expect((await rolegraph(`${command} -f -`, { input })).status).toBe(0);
    if (namespace !== "rolegraph") {
      plane.kubectl(["create", "namespace", namespace]);
      plane.kubectl(["label", "namespace", namespace, "pod-security.kubernetes.io/warn=restricted"]);
    }
    // Pod Security would warn here about a pod that it will refuse.
    expect(plane.kubectl(["apply", "-f", "-"], input)).toMatchObject({ status: 0, stderr: "" });
  },
);

test("the checks hold in the cluster, and fail when the account gets more", async () => {
  const check = ["check", "--policy", CHECKS, "--kubeconfig", plane.kubeconfig("explorer")];
  const more = fileOf("more.json", [binding("more", "cluster-admin", "plain/rolegraph")]);
  expect([(await rolegraph(check)).status, (await rolegraph([...check, "--change", more])).status]).toEqual([0, 1]);
});

test("the chart and the kustomization give the same rights, and run the same commands", () => {
  const rulesIn = (text) => objectsIn(text).find(({ kind }) => kind === "ClusterRole").rules;
  expect(rulesIn(INSTALLS.plain)).toEqual(rulesIn(INSTALLS.rolegraph));
  const [chart, kustomization] = [INSTALLS.plain, INSTALLS.rolegraph].map((text) => argumentsIn(text));
  for (const [name, args] of Object.entries(kustomization)) expect(chart[name]).toEqual(expect.arrayContaining(args));
  expect(kustomization.rolegraph).toContain("--host=127.0.0.1");
});

test("neither guesses a prefix, and the proxy takes groups from the ID token alone", () => {
  for (const flags of [[], ["--set", "signIn.userPrefix="], ["--set", "signIn.groupPrefix="]])
    expect(() => renderChart(...flags)).toThrow("Set signIn.userPrefix and signIn.groupPrefix");
  const objects = objectsIn(INSTALLS.rolegraph);
  const { metadata, data } = objects.find(({ kind }) => kind === "ConfigMap");
  expect(Object.keys(data)).toEqual(["ISSUER_URL", "PUBLIC_HOST"]);
  // The kubelet starts no container whose variable names a key that is missing.
  expect(objects.find(({ kind }) => kind === "Deployment").spec.template.spec.containers[0].env).toEqual(
    ["USER_PREFIX", "GROUP_PREFIX"].map((key) => ({
      name: key,
      valueFrom: { configMapKeyRef: { name: metadata.name, key } },
    })),
  );
  expect(argumentsIn(INSTALLS.rolegraph)["oauth2-proxy"]).toContain("--skip-claims-from-profile-url=true");
});

test("helm finds no fault in the chart, and refuses an unknown way to sign in", () => {
  expect(
    execFileSync(ensureRenderers().helm, ["lint", "--strict", path.join(DEPLOY, "chart"), ...PREFIX_FLAGS], {
      encoding: "utf8",
    }),
  ).toContain("0 chart(s) failed");
  expect(() => renderChart("--set", "signIn.mode=none")).toThrow(/signIn.mode/);
});
