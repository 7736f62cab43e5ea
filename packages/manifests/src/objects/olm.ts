import type { Binding, Role } from "@rolegraph/rbac";
import { accountOfPod } from "./core.ts";
import type { Fields } from "./fields.ts";
import { readName, readNamespace } from "./metadata.ts";
import { dnsSubdomain } from "./names.ts";
import { linesOf, readRule } from "./rbac.ts";
import type { ObjectReader, SnapshotPart } from "./reading.ts";

/** The accounts, roles and bindings that Operator Lifecycle Manager creates for an operator in its own namespace. */
export const readClusterServiceVersion: ObjectReader = (object, reading) => {
  const metadata = object.child("metadata");
  const operator = readName(metadata, reading, dnsSubdomain);
  // Bundles are published with this stand-in, which OLM replaces.
  const home =
    metadata.string("namespace") === "placeholder" ? reading.defaultNamespace : readNamespace(metadata, reading);
  const derivedFrom = `ClusterServiceVersion ${operator}`;
  const install = object.child("spec").child("install").child("spec");
  const taken = new Set<string>();

  const grant = (entry: Fields, namespace: string | undefined): SnapshotPart[] => {
    const account = entry.string("serviceAccountName") || entry.refuse("serviceAccountName", "is required");
    const kind = namespace === undefined ? "ClusterRole" : "Role";
    let name = `${operator}-${account}`;
    for (let number = 2; taken.has(kind + name); number++) name = `${operator}-${account}-${number}`;
    taken.add(kind + name);
    const common = { name, namespace, derivedFrom, source: reading.sourceAt(entry.path) };
    const rules = entry.children("rules");
    const role: Role = {
      kind,
      ...common,
      rules: rules.map((rule) => readRule(rule, kind === "Role")),
      ruleLines: linesOf(rules, reading),
    };
    const subject = { kind: "ServiceAccount", name: account, namespace: home } as const;
    const binding: Binding = { kind: `${kind}Binding`, ...common, roleRef: { kind, name }, subjects: [subject] };
    return [{ rbac: role }, { rbac: binding }, { account: { ...common, ...subject } }];
  };

  return [
    ...install.children("permissions").flatMap((entry) => grant(entry, home)),
    ...install.children("clusterPermissions").flatMap((entry) => grant(entry, undefined)),
    ...install.children("deployments").map((deployment) => ({
      workload: {
        kind: "Deployment",
        name: deployment.string("name"),
        namespace: home,
        ...accountOfPod(deployment.child("spec").child("template").child("spec")),
        derivedFrom,
        source: reading.sourceAt(deployment.path),
      },
    })),
  ];
};
