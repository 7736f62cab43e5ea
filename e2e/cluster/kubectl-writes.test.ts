/** What Rolegraph says of a manifest, or offers as one, holds when kubectl sends it. */
import { expect, test } from "vitest";
import { rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";
import { planeForFile } from "../support/plane.ts";

const plane = await planeForFile();
const kubeconfig = plane.kubeconfig("explorer");
const RULE = { apiGroups: [""], resources: ["pods"], verbs: ["get"] };
const apiVersion = "rbac.authorization.k8s.io/v1";
const role = (name, rest, metadata?) => ({
  apiVersion,
  kind: "ClusterRole",
  metadata: { name, ...metadata },
  rules: [RULE],
  ...rest,
});
const send = (command, manifest) => plane.kubectl([...command.split(" "), "-f", "-"], JSON.stringify(manifest));

const FAULTS = {
  unknown: { rules: [{ ...RULE, resourceName: ["a"] }] },
  null: { extra: null },
  beta: { apiVersion: `${apiVersion}beta1` },
};

test.each(["apply", "create", "reconcile"])(
  "can-apply refuses the malformed roles that kubectl %s does",
  async (method) => {
    const command = method === "reconcile" ? "auth reconcile" : method;
    const [ours, theirs] = [{}, {}];
    for (const [fault, rest] of Object.entries(FAULTS))
      for (const age of method === "apply" ? ["new", "old"] : ["new"]) {
        const name = `${method}-${fault}-${age}`;
        if (age === "old") send("apply", role(name));
        const file = scratchFile("role.json", role(name, rest));
        const args = `can-apply --kubeconfig ${kubeconfig} --change ${file} --method ${method} --as root --as-group system:masters`;
        ours[name] = (await rolegraphJson(args)).allowed;
        theirs[name] = send(command, role(name, rest)).status === 0;
      }
    expect(ours).toEqual(theirs);
  },
);

test.each(["cluster", "manifests", "snapshot"])(
  "explain's fix from the %s changes nothing but the rule",
  async (source) => {
    const name = `typo-${source}`;
    const kept = { annotations: { owner: "shop", empty: "" }, labels: { a: "b" }, finalizers: ["example.com/a"] };
    const items = [
      role(name, { rules: [{ ...RULE, resources: ["pod"] }] }, kept),
      {
        apiVersion,
        kind: "ClusterRoleBinding",
        metadata: { name },
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name },
        subjects: [{ kind: "User", name }],
      },
    ];
    const list = { apiVersion: "v1", kind: "List", items };
    expect(send("apply", list).status).toBe(0);
    const live = ["--kubeconfig", kubeconfig];
    const file = scratchFile(
      "source.json",
      source === "snapshot" ? (await rolegraph(["snapshot", ...live])).stdout : list,
    );
    const denial = `pods "a" is forbidden: User "${name}" cannot get resource "pods" in API group "" in the namespace "default"`;
    const { yaml, commands } = await rolegraphJson([
      "explain",
      denial,
      ...(source === "cluster" ? live : ["-f", file]),
    ]);
    expect(commands).toHaveLength(source === "snapshot" ? 1 : 0);
    if (yaml) plane.kubectl(["apply", "-f", "-"], yaml);
    for (const command of commands) plane.kubectl(command.replaceAll("'", "").split(" ").slice(1));
    const { body } = await plane.request("GET", `/apis/${apiVersion}/clusterroles/${name}`);
    expect(body).toMatchObject({ metadata: kept, rules: [RULE] });
  },
);
