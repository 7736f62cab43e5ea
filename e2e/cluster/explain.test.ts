/** The API server refuses generated requests, and must allow each once the offered fix is applied. */
import { loadKubeconfig, loadSnapshot, selectContext } from "@rolegraph/cluster";
import { ask } from "@rolegraph/questions";
import { buildState } from "@rolegraph/sources";
import fc from "fast-check";
import { expect, test } from "vitest";
import { aggregated, binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { inParallel, pathOf } from "../../scripts/control-plane.ts";
import { manifestsOf } from "../support/objects.ts";
import { planeForFile } from "../support/plane.ts";
import { SEED } from "../support/seed.ts";

const plane = await planeForFile();
const context = selectContext(loadKubeconfig(plane.kubeconfig("explorer")), undefined);

const TARGETS = [
  ["core", "secrets", "/api/v1"],
  ["core", "configmaps", "/api/v1"],
  ["core", "pods", "/api/v1"],
  ["apps", "deployments", "/apis/apps/v1"],
  ["batch", "cronjobs", "/apis/batch/v1"],
];
const METHODS = { get: "GET", list: "GET", create: "POST", delete: "DELETE", update: "PUT" };

const account = (namespace, name) => ({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace } });
function deployment(namespace, name, serviceAccountName) {
  const labels = { name };
  const template = { metadata: { labels }, spec: { serviceAccountName, containers: [{ name, image: "none" }] } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace },
    spec: { selector: { matchLabels: labels }, template },
  };
}

/** For each cause, the RBAC objects with that mistake. The workload `app` runs as the account `app`, unless `runsAs` says otherwise. */
const MISTAKES = {
  none: () => ({ objects: [] }),
  "other-subject": (ns, right) => ({
    objects: [role(`${ns}/r`, [right]), binding(`${ns}/b`, `${ns}/r`, `${ns}/release-app`)],
  }),
  "missing-role": (ns, right) => ({
    objects: [role(`${ns}/release-reader`, [right]), binding(`${ns}/b`, `${ns}/reader`, `${ns}/app`)],
  }),
  "misspelt-rule": (ns, right) => ({
    objects: [
      role(`${ns}/r`, [{ ...right, resources: [right.resources[0].slice(0, -1)] }]),
      binding(`${ns}/b`, `${ns}/r`, `${ns}/app`),
    ],
  }),
  "aggregation-label": (ns, right) => ({
    objects: [
      aggregated(`${ns}-all`, { [`to-${ns}`]: "true" }),
      role(`${ns}-part`, [right], { labels: { [`to-${ns}`]: "True" } }),
      binding(`${ns}/b`, `${ns}-all`, `${ns}/app`),
    ],
  }),
  "default-account": (ns, right, isBound) => ({
    runsAs: "default",
    objects: isBound ? [role(`${ns}/r`, [right]), binding(`${ns}/b`, `${ns}/r`, `${ns}/app`)] : [],
  }),
};

const drawn = fc.record({
  target: fc.constantFrom(...TARGETS),
  verb: fc.constantFrom(...Object.keys(METHODS)),
  name: fc.constantFrom("web", "web-7c9d8f6b5"),
  isBound: fc.boolean(),
});
const scenes = fc.sample(drawn, { numRuns: 24, seed: SEED }).map((scene, index) => {
  const [cause, namespace] = [
    Object.keys(MISTAKES)[index % 6],
    `scene${String.fromCharCode(97 + (index % 26)).repeat(3)}${index}`,
  ];
  return {
    ...scene,
    cause,
    namespace,
    ...MISTAKES[cause](namespace, rule(scene.verb, scene.target[0], scene.target[1]), scene.isBound),
  };
});

/** Makes the request as whoever the workload runs as now. */
async function attempt({ namespace, target: [, resource, prefix], verb, name }) {
  const { body } = await plane.request("GET", pathOf(deployment(namespace, "app"), true));
  const user = `system:serviceaccount:${namespace}:${body.spec.template.spec.serviceAccountName ?? "default"}`;
  const url = `${prefix}/namespaces/${namespace}/${resource}${["list", "create"].includes(verb) ? "" : `/${name}`}`;
  return plane.request(METHODS[verb], url, /^P/.test(METHODS[verb]) ? {} : undefined, { "impersonate-user": user });
}

test("applying the offered fix makes each refused request succeed", async () => {
  await plane.put(
    scenes.flatMap(({ namespace, objects, runsAs }) => [
      account(namespace, "app"),
      deployment(namespace, "app", runsAs ? undefined : "app"),
      ...manifestsOf(objects),
    ]),
  );
  await plane.settle();
  const refusals = await inParallel(scenes, attempt);
  expect(refusals.map(({ status }) => status)).toEqual(scenes.map(() => 403));

  const state = await buildState({ base: { snapshot: await loadSnapshot(context, "all") } });
  const { items, yaml, commands } = ask(state, "explain", {
    text: refusals.map(({ body }) => JSON.stringify(body)).join("\n"),
  });
  const causesOf = ({ diagnoses }) => diagnoses.map(({ cause }) => cause).filter((cause) => cause !== "passing-name");
  expect(items.map(causesOf)).toEqual(scenes.map(({ cause }) => (cause === "none" ? [] : [cause])));
  expect(yaml).not.toMatch(/name: default\b|7c9d8f6b5/);

  expect(plane.kubectl(["apply", "-f", "-"], yaml).status).toBe(0);
  for (const command of commands) expect(plane.kubectl(command.split(" ").slice(1)).status).toBe(0);
  await plane.settle();
  // The objects do not exist and the bodies are empty, so an allowed request may still fail in another way.
  expect((await inParallel(scenes, attempt)).filter(({ status }) => status === 403)).toEqual([]);
});
