/** Remote charts and bases, from a chart repository on loopback and from git repositories on disk. */
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, expect, test } from "vitest";
import { ensureRenderers } from "../../scripts/test-tools.ts";
import { SCRATCH } from "../support/command.ts";
import { application, bind, bindHere, chartAt, fluxSource, helmRelease, repository, yaml } from "../support/gitops.ts";
import { scratchRepository } from "../support/repository.ts";

const { helm } = ensureRenderers();
const published = scratchRepository({ ...chartAt("1"), ...chartAt("2", "2.0.0", "admin"), ...chartAt("3", "1.0.1") });
for (const folder of ["1", "2", "3"]) execFileSync(helm, ["package", folder], { cwd: published.cwd });
const entries = {
  app: ["2.0.0", "1.0.1", "1.0.0"].map((version) => ({ name: "app", version, urls: [`app-${version}.tgz`] })),
};
const requests = [];
const server = createServer(({ url }, response) => {
  requests.push(url);
  response.end(
    url.endsWith(".tgz") ? readFileSync(path.join(published.cwd, url)) : JSON.stringify({ apiVersion: "v1", entries }),
  );
}).listen(0, "127.0.0.1");
await once(server, "listening");
afterAll(() => void server.close());
const url = `http://127.0.0.1:${server.address().port}`;
const newCache = () => ({ XDG_CACHE_HOME: mkdtempSync(path.join(SCRATCH, "cache")) });
const requestsOf = async (work) => {
  requests.length = 0;
  return [await work, requests.filter((each) => each.endsWith(".tgz")).sort()];
};

const release = (version, values) => ({
  "release.yaml": yaml(
    fluxSource("HelmRepository", "shop/charts", { url }),
    helmRelease(
      "shop/web",
      { chart: "app", version, sourceRef: { kind: "HelmRepository", name: "charts" } },
      { values },
    ),
  ),
});

test("a chart is a gap, is fetched once with --fetch, and is then read from the cache", async () => {
  const [{ picture }, cache] = [repository(release("1.0.0")), newCache()];
  const found = { grants: ["app view shop/web"], gaps: [] };
  expect(await requestsOf(picture("--render", cache))).toMatchObject([
    { grants: [], gaps: ["HelmRelease shop/web installs the chart app 1.0.0, which is not in the cache"] },
    [],
  ]);
  expect(requests).toEqual([]);
  expect(await requestsOf(picture("--render --fetch", cache))).toMatchObject([found, ["/app-1.0.0.tgz"]]);
  for (const flags of ["--render", "--render --fetch"])
    expect(await requestsOf(picture(flags, cache))).toMatchObject([found, []]);
});

test("with --fetch, the gate shows what a chart's new version does to access", async () => {
  const [{ gate }, cache] = [repository(release("1.0.0")), newCache()];
  expect(await gate(release("1.0.1"), "--render", cache)).toMatchObject({ status: 2, unread: [{ change: "changed" }] });
  expect(await gate(release("1.0.0", { image: "b" }), "--render", cache)).toMatchObject({ status: 0 });
  expect(await gate(release("~1.0"), "--render --fetch", cache)).toMatchObject({ status: 0, items: [] });
  const { status, items, opened } = await gate(release("2.0.0"), "--render --fetch", cache);
  expect([status, items[0].subject.name, opened.risks.items[0].cause.source]).toMatchObject([
    1,
    "app",
    { file: "app@2.0.0/templates/rbac.yaml", via: { name: "HelmRelease shop/web" } },
  ]);
  expect(await gate(release("9.0.0"), "--render --fetch", cache)).toMatchObject({ status: 2 });
});

test("an Application's chart, a chart's dependency and kustomize's helmCharts come from the same cache", async () => {
  const { picture, git } = repository({
    "app.yaml": yaml(
      application("argo", { repoURL: url, chart: "app", targetRevision: "1.0.0", helm: { values: "user: argo" } }),
    ),
    "parent/Chart.yaml": `apiVersion: v2\nname: parent\nversion: 1.0.0\ndependencies: [{name: app, version: 1.0.0, repository: "${url}"}]\n`,
    "k/kustomization.yaml": `helmCharts: [{name: app, version: 1.0.0, repo: "${url}", releaseName: k, valuesInline: {user: k}}]\n`,
  });
  expect(await requestsOf(picture("--render --fetch --enable-helm --set host=b", newCache()))).toMatchObject([
    { grants: ["app view default/release-name", "argo view argo/argo", "k view default/k"], gaps: [] },
    ["/app-1.0.0.tgz"],
  ]);
  expect(git("status", "--porcelain")).toBe("");
});

test("a remote base is left out until it is fetched, and a patch then finds its objects by their first names", async () => {
  const base = scratchRepository({
    "deploy/kustomization.yaml": "namePrefix: up-\nresources: [rbac.yaml]\n",
    "deploy/rbac.yaml": `\n${yaml(bind("view", "ann"))}`,
  });
  base.git("tag", "v1.0.0");
  const remote = `${pathToFileURL(base.cwd).href}//deploy?ref=v1.0.0`;
  const patches = [{ target: { name: "ann" }, patch: '[{"op": "replace", "path": "/roleRef/name", "value": "edit"}]' }];
  const { picture, gate } = repository({
    "kustomization.yaml": JSON.stringify({ resources: [remote, "own.yaml"], patches }),
    "own.yaml": yaml(bindHere("view", "bob")),
  });
  const cache = newCache();
  expect(await picture("--render", cache)).toMatchObject({
    grants: ["bob view default/bob"],
    gaps: [expect.stringMatching(/needs .* at v1.0.0, which is not in the cache/)],
  });
  expect(await gate({ "own.yaml": yaml(bindHere("view", "carol")) }, "--render", cache)).toMatchObject({ status: 0 });
  expect(
    await gate({ "kustomization.yaml": JSON.stringify({ resources: [remote, "own.yaml"] }) }, "--render", cache),
  ).toMatchObject({ status: 2 });
  await picture("--render --fetch", cache);
  const { grants, gaps, items } = await picture("--render", cache);
  expect([grants, gaps]).toEqual([["ann edit up-ann", "bob view default/bob"], []]);
  expect(items.find(({ subject }) => subject.name === "ann").grants[0].binding.source).toMatchObject({
    file: expect.stringMatching(/@v1.0.0\/deploy\/rbac.yaml$/),
    line: 2,
  });
});
