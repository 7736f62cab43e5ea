/** Kubernetes is the judge: the built command's answers against a real API server's, on generated policies. */
import { loadDefaults, minorVersionIn } from "@rolegraph/defaults";
import { formatResource, identityOf, userNameOf } from "@rolegraph/rbac";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as any from "../../packages/rbac/src/testing/arbitraries.ts";
import { aggregated, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { inParallel } from "../../scripts/control-plane.ts";
import { KUBERNETES_VERSION } from "../../scripts/test-tools.ts";
import { policyText } from "../support/checks.ts";
import { rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";
import { fileOf, manifestsOf, reviewOf, ruleSet } from "../support/objects.ts";
import { planeForFile } from "../support/plane.ts";

const plane = await planeForFile();
const copies = Array.from({ length: 12 }, (_, index) => `p${index}`);
/** Each policy has its own users and groups, or together they would allow everything. */
const own = (subject, tag) =>
  subject.name.startsWith("system:") && subject.kind === "Group"
    ? { ...subject, name: `${tag}-all` }
    : { ...subject, name: `${subject.name}-${tag}` };
const samples = fc.sample(fc.tuple(...copies.map((tag) => any.objects({ tag }))), 1)[0];
const objects = [
  ...samples.flatMap((sample, index) =>
    sample.map((object) =>
      object.subjects ? { ...object, subjects: object.subjects.map((each) => own(each, copies[index])) } : object,
    ),
  ),
  aggregated("keeps-its-own", { nobody: "has-this" }, { rules: [rule("get", "core", "pods")] }),
  aggregated("loses-its-own", { tag: "feeder" }, { rules: [rule("get", "core", "pods")] }),
  role("feeder", [rule("get", "example.test", "widgets")], {
    labels: { tag: "feeder", "rbac.authorization.k8s.io/aggregate-to-view": "true" },
  }),
];
const bindings = [
  ...objects.filter((each) => each.subjects),
  ...(await loadDefaults(minorVersionIn(KUBERNETES_VERSION))).bindings,
];
const subjects = [
  ...new Map(bindings.flatMap((each) => each.subjects).map((each) => [JSON.stringify(each), each])).values(),
];
await plane.put(manifestsOf(objects));
await plane.settle();

describe.each([
  ["manifests", ["-f", fileOf("policy.json", objects), "--defaults", KUBERNETES_VERSION]],
  ["the live cluster", ["--kubeconfig", plane.kubeconfig("explorer")]],
])("from %s", (_, source) => {
  test("every ClusterRole has the rules that the controller gave it", async () => {
    const { body } = await plane.request("GET", "/apis/rbac.authorization.k8s.io/v1/clusterroles");
    const ours = (await rolegraphJson(["roles", ...source])).items.filter(({ kind }) => kind === "ClusterRole");
    expect(Object.fromEntries(ours.map(({ name, rules }) => [name, ruleSet(rules)]))).toEqual(
      Object.fromEntries(body.items.map(({ metadata, rules }) => [metadata.name, ruleSet(rules)])),
    );
  });

  test("a check exempts all that this version gives its own components, and nothing else", async () => {
    const policy = scratchFile(
      "everything.yaml",
      policyText({ can: { verbs: "*", resources: ["*", "/*"] }, only: [] }),
    );
    const own = (await rolegraphJson(["check", "--policy", policy, ...source])).items.filter(
      ({ subject }) => !/-(?:p\d+|all)$/.test(subject.name),
    );
    expect(own.map(({ subject }) => subject.name)).toEqual([
      "system:authenticated",
      "system:serviceaccounts",
      "system:unauthenticated",
    ]);
  });

  test("every review gets the API server's verdict", async () => {
    const asked = fc.sample(fc.tuple(fc.constantFrom(...subjects), any.requests), 1500);
    const specs = asked.map(([subject, request]) => reviewOf(identityOf(subject), request));
    const truth = await inParallel(specs, (spec) => plane.allows(spec));
    const input = specs.map((spec) => JSON.stringify(spec)).join("\n");
    const lines = (await rolegraph(["can-i", "--batch", "-", ...source], { input })).stdout.trim().split("\n");
    expect(specs.filter((_, index) => JSON.parse(lines[index]).allowed !== truth[index])).toEqual([]);
    expect(truth.filter(Boolean).length).toBeGreaterThan(100);
  });

  test.each([
    ["get", "", "secrets", "", "east"],
    ["patch", "apps", "deployments", "scale", "west"],
    ["list", "", "nodes", "", ""],
  ])(
    "who-can %s %s %s lists exactly those whom the API server allows",
    async (verb, group, resource, subresource, namespace) => {
      const literal = (each) =>
        JSON.stringify(each.kind === "Group" ? { groups: [each.name] } : { user: userNameOf(each) });
      const everyone = [...new Set(subjects.map(literal))];
      const request = { verb, group, resource, subresource, namespace };
      const truth = await inParallel(everyone, (each) => plane.allows(reviewOf(JSON.parse(each), request)));
      const args = [
        "who-can",
        verb,
        formatResource(group, resource),
        "--subresource",
        subresource,
        "-n",
        namespace || "east",
      ];
      const found = (await rolegraphJson([...args, ...source])).items.map(({ subject }) => literal(subject));
      expect(new Set(found)).toEqual(new Set(everyone.filter((_, index) => truth[index])));
    },
  );
});
