import { parseSnapshotFile, readConfig, writeSnapshotFile } from "@rolegraph/manifests";
import { Policy } from "@rolegraph/rbac";
import { describe, expect, test } from "vitest";
import { accessGraphOf } from "../access-graph/draw.ts";
import { gapsOfCheck, runChecks, summaryOfCheck } from "../checks/run.ts";
import { foldPaths } from "../escalations/alike-paths.ts";
import { chokePointsOf } from "../escalations/choke-points.ts";
import { allPaths, withoutDefaultPaths } from "../escalations/paths.ts";
import { risksBeyond } from "../risks/new-risks.ts";
import {
  allowed,
  bound,
  definition,
  deployment,
  guarded,
  object,
  policyOfManifests,
  snapshotOfManifests,
  wayOfAnn,
} from "../testing/operators.ts";
import { operatorFeedersOf } from "./feeders.ts";
import { gapsOverOperators } from "./installations.ts";
import { newWaysThroughUndescribed, notesOnUndescribed } from "./undescribed-ways.ts";

const KUSTOMIZATIONS = "kustomizations.kustomize.toolkit.fluxcd.io";
const FEEDER = {
  ...allowed(
    "x",
    "create",
    `${KUSTOMIZATIONS} helmreleases.helm.toolkit.fluxcd.io gitrepositories.source.toolkit.fluxcd.io`,
  )[0],
  metadata: { name: "flux-edit", labels: { "rbac.authorization.k8s.io/aggregate-to-edit": "true" } },
};
const flux = (words = "") => [
  deployment("gitops/k", "registry.example/mirror/kustomize-controller:v1", words),
  bound("gitops/k", "cluster-admin"),
  FEEDER,
];
const TENANT = [guarded("team"), bound("ann", "edit", "team")];
const LOCKED = "--default-service-account=default";
const toAdmin = (policy) =>
  withoutDefaultPaths(allPaths(policy)).filter(({ target, length }) => target === "cluster-admin" && length > 0);
const config = (text) => readConfig({ name: "rolegraph.yaml", text: `format: rolegraph-config\nversion: 1\n${text}` });

function verdictIn(policy, can = "{verbs: [get], resources: [secrets], namespaces: [vault]}") {
  const text = `format: rolegraph-policy\nversion: 1\nchecks:\n- {name: c, can: ${can}, never: [User/ann], indirect: true}\n`;
  const known = new Policy({ ...policy.snapshot, groups: [{ kind: "Group", name: "all", users: ["ann"] }] }, policy);
  const [check] = runChecks(known, [{ name: "p.yaml", text }]).checks;
  return [summaryOfCheck(known, check, []).verdict, ...gapsOfCheck(check.evaluation).map(({ reason }) => reason)];
}

describe("Flux", () => {
  test("gives the cluster to whoever may edit one namespace, and says through which feeder", () => {
    const policy = policyOfManifests([flux(), TENANT]);
    expect(wayOfAnn(policy)).toMatchObject([
      {
        rule: "operator-account",
        gives: "ServiceAccount gitops/k",
        condition: undefined,
        grants: [{ origin: { name: "flux-edit" } }],
      },
      { rule: "cluster-admin" },
    ]);
    expect(verdictIn(policy)).toEqual(["violated"]);
    expect(operatorFeedersOf(policy, policy.role("admin"))).toMatchObject([
      {
        feeder: { name: "flux-edit" },
        aggregates: ["edit", "admin"],
        holders: [{ subject: { name: "ann" }, namespace: "team" }],
      },
    ]);
    const { nodes, edges } = accessGraphOf(policy, toAdmin(policy), [], false);
    const labelOf = (id) => nodes.find((each) => each.id === id).label;
    expect(edges.map(({ from, to }) => `${labelOf(from)} > ${labelOf(to)}`)).toEqual(
      expect.arrayContaining(["ann > edit", "edit > Flux's kustomize-controller", "Flux's kustomize-controller > k"]),
    );
  });

  test("leads nowhere once it is locked down, but for those who write in its own namespace", () => {
    const policy = policyOfManifests([flux(LOCKED), TENANT]);
    expect([wayOfAnn(policy), verdictIn(policy), operatorFeedersOf(policy, policy.role("edit"))]).toEqual([
      undefined,
      ["holds"],
      [],
    ]);
    expect(
      wayOfAnn(policyOfManifests([flux(LOCKED), allowed("ann", "patch", KUSTOMIZATIONS, "gitops")]))[0].action,
    ).toBe("have Flux's kustomize-controller act as a service account");
  });

  test.each([
    ["--default-service-account default", false],
    [`${LOCKED} --default-service-account=`, true],
    [`--log-level=info -- ${LOCKED}`, true],
    ["--watch-all-namespaces=0", false],
    ["--watch-all-namespaces false", true],
    ["--default-service-account=$(UNSET)", true],
    [`--enable-leader-election ${LOCKED}`, false],
    [`--events-addr ${LOCKED}`, true],
  ])("reads %s as the controller does", (words, isOpen) => {
    expect(wayOfAnn(policyOfManifests([flux(words), TENANT])) !== undefined).toBe(isOpen);
  });

  test.each([
    [["sh", "-c", "exec kustomize-controller"], true],
    [["sh", "-c", 'exec kustomize-controller "$@"', "sh"], false],
    [["sh", "-c", `kustomize-controller # ${LOCKED}`], true],
  ])("started by %j, it has its arguments only if the shell hands them on", (command, isOpen) => {
    const [workload, ...rest] = flux(LOCKED);
    workload.spec.template.spec.containers[0].command = command;
    expect(wayOfAnn(policyOfManifests([workload, rest, TENANT])) !== undefined).toBe(isOpen);
  });

  test("is recognised under a renamed image, and is a gap if its workload is renamed too", () => {
    const renamed = (id) =>
      policyOfManifests([
        deployment("gitops/h", "fluxcd/helm-controller", LOCKED),
        deployment(id, "corp.example/flux-kc"),
        bound(id, "cluster-admin"),
        definition(KUSTOMIZATIONS),
        FEEDER,
        TENANT,
      ]);
    expect(["gitops/kustomize-controller", "gitops/kc"].map((id) => verdictIn(renamed(id))[0])).toEqual([
      "violated",
      "unknown",
    ]);
  });

  test("a pod that only pulls its image is no controller", () => {
    const puller = deployment("gitops/default", "fluxcd/kustomize-controller");
    puller.spec.template.spec.automountServiceAccountToken = false;
    const opened = risksBeyond(
      policyOfManifests([flux(LOCKED), puller, TENANT]),
      policyOfManifests([flux(LOCKED), TENANT]),
    );
    expect(opened).toEqual({ risks: [], paths: [] });
  });

  test("to drop its flag, or to install it, opens a path, and a new version opens none", () => {
    const opened = (before, after) =>
      risksBeyond(policyOfManifests([after, TENANT]), policyOfManifests([before, TENANT]), true).paths.map(
        ({ subject }) => subject.name,
      );
    expect([opened(flux(LOCKED), flux()), opened([], flux()), opened(flux(), flux("--log-level=debug"))]).toEqual([
      ["ann"],
      ["k", "ann"].toReversed(),
      [],
    ]);
  });

  test("counts with its stock flags where the manifests lack its workload, unless rolegraph.yaml ignores it", () => {
    expect(wayOfAnn(policyOfManifests([FEEDER, TENANT]))[0].condition).toMatch(
      /not in the input, so its stock install is assumed/,
    );
    expect(
      wayOfAnn(
        policyOfManifests([FEEDER, TENANT], config("ignore: [{operator: flux-*, reason: Locked down elsewhere}]")),
      ),
    ).toBeUndefined();
    expect(
      wayOfAnn(policyOfManifests([FEEDER, TENANT, definition(KUSTOMIZATIONS)], {}, { fromCluster: true })),
    ).toBeUndefined();
  });

  test("many tenants with the same path are one result", () => {
    const tenants = Array.from({ length: 60 }, (_, index) => [
      guarded(`t${index}`),
      bound(`owner-${index}`, "edit", `t${index}`),
    ]);
    const paths = toAdmin(policyOfManifests([flux(), ...tenants]));
    expect(foldPaths(paths).map(({ length }) => length)).toEqual([60]);
    expect(
      chokePointsOf(paths)
        .items.map(({ object, count }) => [object.name, count])
        .slice(0, 1),
    ).toEqual([["gitops-k-cluster-admin", 60]]);
  });
});

test("a snapshot keeps the names of images and the flags that are asked for, and nothing else of a container", () => {
  const snapshot = snapshotOfManifests([
    deployment(
      "gitops/k",
      "hidden.example:443/team/kustomize-controller:hunter2",
      `--token=hunter2 ${LOCKED} PASSWORD=hunter2`,
    ),
  ]);
  const text = writeSnapshotFile({ snapshot });
  expect(text).not.toMatch(/hunter2|hidden/);
  expect(parseSnapshotFile(JSON.parse(text)).snapshot.workloads).toMatchObject([
    {
      images: ["team/kustomize-controller"],
      operators: [{ name: "flux-kustomize-controller", flags: { "--default-service-account": "default" } }],
    },
  ]);
});

test.each(["--default-service-account --token=hunter2", "--default-service-account=a=hunter2"])(
  "the value in %s is no name, and is not kept",
  (words) => {
    const { workloads } = snapshotOfManifests([deployment("gitops/k", "kustomize-controller", words)]);
    expect(workloads[0].operators[0].flags).toEqual({ "--default-service-account": null });
  },
);

test("a RoleBinding to cluster-admin gives no hold on other people's requests", () => {
  expect(
    wayOfAnn(policyOfManifests([guarded("team"), bound("ann", "cluster-admin", "team")]), "api-requests"),
  ).toBeUndefined();
});

test("in a snapshot without images, operators are unknown", () => {
  const policy = policyOfManifests([flux(), TENANT]);
  const old = new Policy(
    {
      ...policy.snapshot,
      workloads: policy.snapshot.workloads.map((each) => ({ ...each, images: undefined, operators: undefined })),
    },
    policy,
  );
  expect([gapsOverOperators(policy).length, gapsOverOperators(old).length, verdictIn(old)[0]]).toEqual([
    0,
    1,
    "unknown",
  ]);
});

test("a cluster-wide writer gets the accounts of the watched namespaces alone", () => {
  const wayTo = (root) =>
    wayOfAnn(
      policyOfManifests([
        ...["a", "b", "ops"].map(guarded),
        deployment("ops/p", "prometheus-operator", "--deny-namespaces=b,kube-system"),
        allowed("ann", "create", "alertmanagers.monitoring.coreos.com"),
        bound(root, "cluster-admin"),
      ]),
    );
  expect([wayTo("a/root")?.[0].gives, wayTo("b/root")]).toEqual(["ServiceAccount a/root", undefined]);
});

test("a setting from a ConfigMap is the step's condition", () => {
  const argo = deployment("argocd/c", "argoproj/argocd", "argocd-application-controller");
  argo.spec.template.spec.containers[0].env = [
    { name: "ARGOCD_APPLICATION_NAMESPACES", valueFrom: { configMapKeyRef: { name: "p", key: "k" } } },
  ];
  const all = [argo, bound("argocd/c", "cluster-admin"), allowed("ann", "create", "applications.argoproj.io", "team")];
  expect(wayOfAnn(policyOfManifests(all))).toBeUndefined();
  const project = object("argoproj.io/v1alpha1", "AppProject", "argocd/p", { spec: { sourceNamespaces: ["team"] } });
  expect(wayOfAnn(policyOfManifests([...all, project]))[0].condition).toMatch(
    /^The setting --application-namespaces, whose value cannot be seen/,
  );
});

describe("an operator that nobody described", () => {
  const WIDGETS = "widgets.acme.example";
  const base = [
    guarded("team"),
    definition(WIDGETS),
    allowed("ann", "create", WIDGETS, "team"),
    deployment("ops/widgets", "registry.example/acme/widget-operator:1", "--watch=team"),
    allowed("ops/widgets", "watch", WIDGETS),
  ];
  const all = [...base, allowed("ops/widgets", "get", "secrets")];

  test("makes a check unknown only if it could make the request itself", () => {
    expect(verdictIn(policyOfManifests(all))).toEqual([
      "unknown",
      "Nobody has described the operator of acme.example, ServiceAccount ops/widgets, which may act for whoever writes widgets",
    ]);
    expect(verdictIn(policyOfManifests(base))).toEqual(["holds"]);
    expect(
      verdictIn(policyOfManifests([...base, deployment("ops/backup", "backup"), bound("ops/backup", "cluster-admin")])),
    ).toEqual(["holds"]);
  });

  test("is a note on a list of risks, and a gap for a change that gives it a writer", () => {
    const [before, after] = [all.toSpliced(2, 1), all].map((each) => policyOfManifests(each));
    expect([before, after].map((each) => notesOnUndescribed(each).length)).toEqual([0, 1]);
    expect(newWaysThroughUndescribed(before, after)).toMatchObject([
      { reason: expect.stringMatching(/as User ann now may$/) },
    ]);
    expect(newWaysThroughUndescribed(after, policyOfManifests([...all, bound("bob", "view")]))).toEqual([]);
  });

  test("a misspelt resource in its description is a gap", () => {
    const typo = config(
      "operators: [{name: w, account: ops/widgets, harmless: ['*.acme.example'], steps: [{write: [widget.acme.example], gives: own-account}]}]",
    );
    const policy = policyOfManifests(all, typo);
    expect([verdictIn(policy), gapsOverOperators(policy)[0].hint]).toEqual([
      ["unknown"],
      `In rolegraph.yaml, did you mean ${WIDGETS}?`,
    ]);
  });

  test("is ignored or described in rolegraph.yaml", () => {
    const described = (steps) =>
      config(
        `operators:\n- name: widgets\n  containers: [{image: acme/widget-operator}]\n  flags: {--watch: {}}\n  harmless: ["*.acme.example"]\n  steps: ${steps}`,
      );
    const step = (test) => `[{write: [${WIDGETS}], gives: own-account, when: [${test}]}]`;
    const configs = [
      config("ignore: [{operator: acme.example, reason: It only counts}]"),
      described("[]"),
      described(step("{watchedBy: --watch}")),
      described(step("{not: {watchedBy: --watch}}")),
    ];
    expect(configs.map((each) => verdictIn(policyOfManifests(all, each))[0])).toEqual([
      "holds",
      "holds",
      "violated",
      "holds",
    ]);
    // Described only after the workload was read, its flags cannot be seen.
    expect(verdictIn(policyOfManifests(all, {}, { operators: configs[3].operators }))).toEqual(["violated"]);
  });

  test.each([
    ["- {name: a, steps: []}", /:4: Say how the operator is recognised/],
    ["- {name: a, account: a/b, steps: [{write: [widgets], gives: pods}]}", /write must be spelt as RESOURCE.GROUP/],
    ["- {name: a, account: a/b, steps: [{write: [a.b], gives: pod}]}", /gives must be own-account, /],
    [
      "- {name: a, account: a/b, steps: [{write: [a.b], gives: pods, when: [{watchedBy: --x}]}]}",
      /the flag --x, which is not under flags/,
    ],
    ["- {name: velero, account: a/b, steps: []}", /Another operator is named velero/],
  ])("%s is refused", (text, message) => {
    expect(() => config(`operators:\n${text}`)).toThrow(message);
  });

  test("runs pods if its schema holds one", () => {
    const pod = {
      serviceAccountName: {},
      template: { properties: { containers: { items: { properties: { image: {} } } } } },
    };
    const wayWith = (properties) =>
      wayOfAnn(
        policyOfManifests([
          guarded("team"),
          definition(WIDGETS, properties),
          allowed("ann", "create", WIDGETS, "team"),
          bound("team/root", "cluster-admin"),
        ]),
      );
    expect([wayWith(pod)[0].action, wayWith({ serviceAccountName: {} })]).toEqual([
      `have the operator of ${WIDGETS} run a pod`,
      undefined,
    ]);
  });
});
