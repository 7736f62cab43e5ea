import { decodeLinkData, parseAddress } from "@rolegraph/links";
import { objectsToYaml, toYaml } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { buildState } from "@rolegraph/sources";
import { describe, expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { policyText } from "../support/checks.ts";
import { accessEntry, AKS_CLUSTER, arnOf, assignment, iamPolicy, printed } from "../support/clouds.ts";
import { inTurn, rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";

let files = 0;
const saved = (content, extension = "json") => scratchFile(`cloud-${files++}.${extension}`, content);
const manifests = (...parts) =>
  saved(parts.map((each) => (typeof each === "string" ? each : objectsToYaml([each]))).join("\n---\n"), "yaml");
const NAMESPACES = ["dev-a", "prod"].map((name) => `{apiVersion: v1, kind: Namespace, metadata: {name: ${name}}}`);
const sourceOf = (text, ...parts) => `-f ${manifests(...NAMESPACES, ...parts)} --members ${saved(text)}`;

/** Each question is `USER VERB RESOURCE [FLAGS] ANSWER`. */
async function expectAnswers(source, questions) {
  const got = await inTurn(questions, async (question) => {
    const [user, ...words] = question.split(" ").slice(0, -1);
    const { stdout, stderr } = await rolegraph(`can-i ${words.join(" ")} --as ${user} ${source}`);
    return question.replace(/\S+$/, /^\w+/.exec(stdout)?.[0] ?? stderr);
  });
  expect(got).toEqual(questions);
}

const adminsIn = async (source) =>
  (await rolegraphJson(`escalations --target cluster-admin ${source}`)).items.map(({ subject }) => subject.name).sort();

const ENTRIES = [
  accessEntry("user/ann", "ann", "Edit dev-*"),
  accessEntry("user/root", "root", "ClusterAdmin"),
  accessEntry("role/path/Audit", "audit:{{SessionName}}", "View"),
];

describe("EKS", () => {
  const source = sourceOf(printed(...ENTRIES));

  test("an access policy counts where its scope says, and is not aggregated", async () => {
    const feeder = role("widgets", [rule("get", "acme.example", "widgets")]);
    const fed = sourceOf(printed(...ENTRIES), {
      ...feeder,
      labels: { "rbac.authorization.k8s.io/aggregate-to-edit": "true" },
    });
    await expectAnswers(fed, [
      "ann get secrets -n dev-a yes",
      "ann get secrets -n dev-new yes",
      "ann get secrets -n prod no",
      "ann create serviceaccounts --subresource token -n dev-a no",
      "ann get widgets.acme.example -n dev-a no",
      "root delete nodes yes",
      "audit:joe list pods -n prod yes",
      "audit:joe list secrets -n prod no",
      `${arnOf("user/ann")} get secrets -n dev-a yes`,
    ]);
  });

  test("checks, paths and the review have its holders", async () => {
    const policy = saved(policyText({ can: { verbs: "get", resources: "secrets" }, never: ["User/root"] }), "yaml");
    expect((await rolegraph(`check --policy ${policy} ${source}`)).status).toBe(1);
    expect(await adminsIn(source)).toEqual(["root"]);
    const { items, partial } = await rolegraphJson(`review ${source}`);
    expect([items.filter(({ outsideRbac }) => outsideRbac), partial]).toEqual([[], false]);
    expect(items.map(({ subject, namespace, role }) => [subject.name, namespace, role.name].join())).toEqual([
      "ann,dev-*,AmazonEKSEditPolicy",
      "audit:{{SessionName}},,AmazonEKSViewPolicy",
      "root,,AmazonEKSClusterAdminPolicy",
    ]);
  });

  test("whoever impersonates a holder gets none of it", async () => {
    const impersonator = [
      role("as-root", [{ ...rule("impersonate", "core", "users"), resourceNames: ["root"] }]),
      binding("b", "as-root", "eve"),
    ];
    expect(await adminsIn(sourceOf(printed(...ENTRIES), ...impersonator))).toEqual(["root"]);
    expect(
      await adminsIn(sourceOf(printed(...ENTRIES), ...impersonator, binding("c", "cluster-admin", "root"))),
    ).toEqual(["eve", "root"]);
  });

  test("it lets a write pass, and does not count as held", async () => {
    const both = sourceOf(printed(accessEntry("user/al", "al", "Admin dev-a"), ENTRIES[1]));
    const change = manifests(binding("dev-a/v", "view", "bob"));
    const statuses = await inTurn(
      ["al", "root"],
      async (user) => (await rolegraph(`can-apply --change ${change} --as ${user} ${both}`)).status,
    );
    expect(statuses).toEqual([1, 0]);
  });

  test("a diff of two exports shows a new administrator, and fails the gate", async () => {
    const next = saved(printed(...ENTRIES, accessEntry("user/eve", "eve", "ClusterAdmin")));
    const { status, stdout } = await rolegraph(`diff ${source} --to-members ${next} --fail-on risk`);
    expect([status, stdout]).toEqual([1, expect.stringMatching(/eve.*AmazonEKSClusterAdminPolicy/s)]);
    expect(
      (await rolegraph(`diff ${source} --to-members ${saved(printed(...ENTRIES.toReversed()))} --fail-on gain`)).status,
    ).toBe(0);
  });

  test("an unknown policy is a gap for its holder alone", async () => {
    const odd = sourceOf(printed(...ENTRIES, accessEntry("user/kim", "kim", "Future prod")));
    await expectAnswers(odd, [
      "kim get secrets -n prod unknown",
      "kim get secrets -n dev-a no",
      "ann get secrets -n prod no",
    ]);
    expect((await rolegraphJson(`who-can get secrets -n prod ${odd}`)).outsideRbac).toEqual([
      { user: "kim", policy: { name: "AmazonEKSFuturePolicy", namespaces: ["prod"] } },
    ]);
    expect((await rolegraph(`escalations ${odd}`)).status).toBe(2);
  });

  test("aws-auth and its risk lapse in mode API", async () => {
    const mapUsers = JSON.stringify([{ userarn: arnOf("user/old"), username: "old", groups: ["system:masters"] }]);
    const objects = [
      JSON.stringify({
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { name: "aws-auth", namespace: "kube-system" },
        data: { mapUsers },
      }),
      role("cm", [{ ...rule("update", "core", "configmaps"), resourceNames: ["aws-auth"] }]),
      binding("kube-system/cm", "cm", "bob"),
    ];
    const outcomes = await inTurn(["API_AND_CONFIG_MAP", "API"], async (authenticationMode) => {
      const own = sourceOf(printed({ cluster: { accessConfig: { authenticationMode } } }, ENTRIES[0]), ...objects);
      const { items } = await rolegraphJson(`risks ${own}`);
      return [
        (await rolegraph(`can-i get secrets --as old ${own}`)).status,
        items.some(({ rule }) => rule === "system-config"),
      ];
    });
    expect(outcomes).toEqual([
      [0, true],
      [1, false],
    ]);
  });

  test("eksctl's configuration and Terraform's state give the same", async () => {
    const policyArn = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSEditPolicy";
    const scope = { type: "namespace", namespaces: ["dev-*"] };
    const accessEntries = [
      {
        principalARN: arnOf("user/ann"),
        kubernetesUsername: "ann",
        accessPolicies: [{ policyARN: policyArn, accessScope: scope }],
      },
    ];
    const eksctl = {
      apiVersion: "eksctl.io/v1alpha5",
      kind: "ClusterConfig",
      metadata: { name: "shop" },
      accessConfig: { bootstrapClusterCreatorAdminPermissions: false, accessEntries },
    };
    const resource = (type, values) => ({
      address: `${type}.ann`,
      mode: "managed",
      type,
      name: "ann",
      values: { principal_arn: arnOf("user/ann"), ...values },
    });
    const resources = [
      resource("aws_eks_access_entry", { user_name: "ann", kubernetes_groups: [], type: "STANDARD" }),
      resource("aws_eks_access_policy_association", { policy_arn: policyArn, access_scope: [scope] }),
    ];
    const state = { format_version: "1.0", terraform_version: "1.9.0", values: { root_module: { resources } } };
    for (const each of [eksctl, state])
      for (const own of [sourceOf(JSON.stringify(each)), `-f ${saved(each)}`])
        await expectAnswers(own, ["ann get secrets -n dev-a yes", "ann get secrets -n default no"]);
  });

  test("drift, lint and links do not take it for objects", async () => {
    const bare = source.split(" ").slice(0, 2).join(" ");
    expect((await rolegraphJson(`lint ${source}`)).items).toEqual([]);
    expect(
      (
        await rolegraphJson(
          `drift ${bare} --base ${saved((await rolegraph(`snapshot --with-members ${source}`)).stdout)}`,
        )
      ).items,
    ).toEqual([]);
    expect((await rolegraph(`snapshot ${source}`)).stdout).not.toMatch(/Amazon|arn:|"ann"/);
    const verdictIn = async (flags) => {
      const { params } = parseAddress(new URL((await rolegraph(`link ${flags} ${source}`)).stdout).hash);
      const state = await buildState({ base: decodeLinkData(params.get("data")) });
      return ask(state, "can-i", { user: "ann", verb: "get", resource: "secrets", namespace: "dev-a" }).verdict;
    };
    expect(await inTurn(["--whole", "--whole --with-members", "--as ann --with-members"], verdictIn)).toEqual([
      "unknown",
      "yes",
      "yes",
    ]);
  });

  test.each([
    ["a list", () => JSON.stringify(ENTRIES.flat())],
    [
      "lines",
      () =>
        ENTRIES.flat()
          .map((each) => JSON.stringify(each))
          .join(""),
    ],
    [
      "YAML documents",
      () =>
        ENTRIES.flat()
          .map((each) => toYaml(each))
          .join("---\n"),
    ],
    [
      "YAML outputs in a row",
      () =>
        ENTRIES.flat()
          .map((each) => toYaml(each))
          .join(""),
    ],
    ["policies before their entries", () => printed(...ENTRIES.map((each) => each.toReversed()))],
    [
      "pages of a list first",
      () =>
        printed(
          { accessEntries: [arnOf("user/ann")], nextToken: "a" },
          { accessEntries: [arnOf("user/root")] },
          ...ENTRIES,
        ),
    ],
    ["UTF-16 from PowerShell", () => Buffer.from(`\uFEFF${printed(...ENTRIES).replaceAll("\n", "\r\n")}`, "utf16le")],
  ])("an export saved as %s gives the same", async (_, content) => {
    await expectAnswers(sourceOf(content()), [
      "ann get secrets -n dev-a yes",
      "ann get secrets -n prod no",
      "root get secrets -n prod yes",
    ]);
  });
});

describe("GKE", () => {
  const CUSTOM = "projects/p/roles/podKiller";
  const policy = iamPolicy(
    ["roles/container.developer", "user:dev@example.com"],
    ["roles/container.viewer", "user:viewer@example.com"],
    ["roles/viewer", "domain:partner.example"],
    ["roles/owner", "serviceAccount:ci@p.iam.gserviceaccount.com"],
    ["roles/storage.admin", "user:data@example.com"],
    [
      "roles/container.admin",
      "user:night@example.com",
      { expression: "request.time < timestamp('2030-01-01T00:00:00Z')" },
    ],
    ["roles/container.viewer", "principalSet://iam.googleapis.com/pool/*"],
    [CUSTOM, "user:ops@example.com"],
  );

  test("predefined and basic roles count in every namespace, and a condition or an undefined role is unknown", async () => {
    const source = sourceOf(toYaml(policy));
    await expectAnswers(source, [
      "dev@example.com patch secrets -n prod yes",
      "dev@example.com create widgets.acme.example -n prod yes",
      "dev@example.com create clusterrolebindings no",
      "viewer@example.com watch pods -n prod yes",
      "viewer@example.com get secrets -n prod no",
      "viewer@example.com get pods --subresource log -n prod no",
      "joe@partner.example get pods --subresource log -n prod yes",
      "ci@p.iam.gserviceaccount.com escalate clusterroles yes",
      "principal://iam.googleapis.com/pool/subject/eve get pods -n prod yes",
      "data@example.com get pods -n prod no",
      "night@example.com get pods -n prod unknown",
      "ops@example.com delete pods -n prod unknown",
    ]);
    expect(await adminsIn(source)).toEqual(["ci@p.iam.gserviceaccount.com", "dev@example.com"]);
  });

  test("a custom role counts with its definition, and ancestors' policies are read", async () => {
    const definition = { name: CUSTOM, includedPermissions: ["container.pods.delete"], stage: "GA", etag: "x" };
    await expectAnswers(sourceOf(printed([[{ id: "1", type: "folder", policy }]], definition)), [
      "ops@example.com delete pods -n prod yes",
      "ops@example.com get pods -n prod no",
    ]);
  });
});

describe("AKS", () => {
  const assignments = [
    assignment("reader@example.com", "Reader", "/subscriptions/s"),
    assignment("writer@example.com", "Writer", `${AKS_CLUSTER}/namespaces/dev-a`),
    assignment("admin@example.com", "Admin"),
    assignment("owner@example.com", "Owner", "/subscriptions/s/resourceGroups/g"),
    assignment("other@example.com", "Admin", "/subscriptions/s/resourceGroups/elsewhere"),
    assignment("ops@example.com", "c0ffee"),
    assignment("night@example.com", "Writer", AKS_CLUSTER, { condition: "@Resource[x] StringEquals 'y'" }),
  ];

  test("role assignments count at their scope", async () => {
    await expectAnswers(sourceOf(JSON.stringify(assignments)), [
      "reader@example.com get pods --subresource log -n prod yes",
      "reader@example.com get pods --subresource exec -n prod no",
      "reader@example.com get secrets -n prod no",
      "writer@example.com get secrets -n dev-a yes",
      "writer@example.com impersonate serviceaccounts -n dev-a yes",
      "writer@example.com get secrets -n prod no",
      "admin@example.com escalate clusterroles yes",
      "admin@example.com delete namespaces no",
      "owner@example.com delete namespaces yes",
      "other@example.com get pods -n prod no",
      "ops@example.com get pods -n prod unknown",
      "night@example.com get pods -n prod unknown",
    ]);
  });

  test("a custom role counts with its definition, and the cluster's settings switch grants off", async () => {
    const dataActions = ["Microsoft.ContainerService/managedClusters/pods/*"];
    const definition = {
      name: "c0ffee",
      roleName: "Pod keeper",
      permissions: [{ dataActions, notDataActions: [dataActions[0].replace("*", "delete")] }],
    };
    const cluster = {
      id: AKS_CLUSTER,
      kubernetesVersion: "1.34",
      aadProfile: { enableAzureRbac: true },
      disableLocalAccounts: true,
    };
    await expectAnswers(sourceOf(printed(cluster, [assignments], [[definition]])), [
      "ops@example.com create pods -n prod yes",
      "ops@example.com delete pods -n prod no",
      "owner@example.com delete namespaces no",
    ]);
  });
});

const checked = async (text) =>
  (
    await rolegraph(
      `check --policy ${saved(policyText({ can: { verbs: "get", resources: "secrets" }, only: [] }), "yaml")} ${sourceOf(text)}`,
    )
  ).status;
const inMode = (authenticationMode) => ({ cluster: { name: "shop", accessConfig: { authenticationMode } } });
const aksWith = (aadProfile) => ({ id: AKS_CLUSTER, aadProfile });
const CLUSTER_USER = assignment("eve", "4abbcc35-e782-43d8-92c5-2d3f1bd2253f");

test.each([
  ["a whole export of EKS", [inMode("API"), ENTRIES[2]], 0],
  ["the cluster alone", [inMode("API")], 2],
  ["an entry without its policies", [ENTRIES[2][0]], 2],
  ["a first page of policies alone", [ENTRIES[2][0], { ...ENTRIES[2][1], nextToken: "a" }], 2],
  ["no aws-auth where that counts", [inMode("API_AND_CONFIG_MAP"), ENTRIES[2]], 2],
  ["a cluster of AKS alone", [aksWith({ enableAzureRbac: true })], 2],
  ["an admin group of AKS", [aksWith({ adminGroupObjectIDs: ["33"] }), CLUSTER_USER], 1],
  ["the user kubeconfig with Entra ID", [aksWith({ managed: true }), CLUSTER_USER], 0],
  ["the same without Entra ID", [aksWith(null), CLUSTER_USER], 1],
])("a check that nobody reads Secrets, given %s", async (_, outputs, status) => {
  expect(await checked(printed(...outputs))).toBe(status);
});

test("an SCC's own users and groups may use it", async () => {
  const scc =
    "{apiVersion: security.openshift.io/v1, kind: SecurityContextConstraints, metadata: {name: wide}, allowHostPID: true, users: [ann]}";
  const source = `-f ${manifests(scc, binding("prod/e", "edit", "ann"))}`;
  await expectAnswers(source, [
    "ann use securitycontextconstraints.security.openshift.io/wide -n prod yes",
    "bob use securitycontextconstraints.security.openshift.io/wide -n prod no",
  ]);
  expect((await rolegraphJson(`risks ${source}`)).items.map(({ rule }) => rule)).toContain("privileged-scc");
});

test.each([
  ["eks:node-manager", "aws eks describe-cluster"],
  ["system:gcp-controller-manager", "gcloud projects get-ancestors-iam-policy"],
  ["aks-cluster-admin-binding", "az role assignment list"],
])(
  "a cluster with the binding %s and no export says so once, and proves nothing about people",
  async (name, command) => {
    const source = `-f ${manifests(binding(name, "view", "Group cloud"))}`;
    const { status, stderr } = await rolegraph(`who-can get secrets ${source}`);
    expect([status, stderr.split(command).length - 1]).toEqual([0, 1]);
    const policy = saved(policyText({ can: { verbs: "get", resources: "secrets" }, only: [] }), "yaml");
    const checked = await rolegraph(`check --policy ${policy} ${source}`);
    expect([checked.status, (checked.stdout + checked.stderr).split(command).length - 1]).toEqual([2, 1]);
  },
);

test.each([
  [JSON.stringify({ accessEntries: [arnOf("role/a")] }), "aws eks"],
  [`ACCESSENTRIES\t${arnOf("role/a")}\n`, "aws eks"],
  [JSON.stringify({ projectId: "p", name: "Shop" }), "gcloud projects"],
  ["Principal  Role  Scope\nann  Reader  /subscriptions/s\n", "az role assignment list"],
  [JSON.stringify([assignment("a", "Reader"), assignment("a", "Reader", `${AKS_CLUSTER}2`)]), "az aks show"],
])("the wrong file %j is refused with the command to run", async (text, command) => {
  expect(await rolegraph(`subjects ${sourceOf(text)}`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(command),
  });
});
