import { type Binding, type Declared, type PolicyRule, RBAC_GROUP, type Role } from "@rolegraph/rbac";
import { workloadOf } from "./core.ts";
import type { Fields } from "./fields.ts";
import { readName, readNamespace } from "./metadata.ts";
import { dnsSubdomain } from "./names.ts";
import { type ObjectReader, sourceAt } from "./object-reader.ts";
import { linesOf, readRule } from "./rbac.ts";
import type { OperatorTargets, SnapshotPart } from "./snapshot-part.ts";

const API_ROLES = { admin: ["*"], edit: ["create", "update", "patch", "delete"], view: ["get", "list", "watch"] };

export const readOperatorGroup: ObjectReader = (object, reading) => {
  const spec = object.child("spec");
  const names = spec.strings("targetNamespaces");
  const selects = Object.keys(spec.child("selector").raw).length > 0;
  const targets = names ? (names.includes("") ? "all" : names) : selects ? "selected" : "all";
  return [{ operatorGroup: { namespace: readNamespace(object.child("metadata"), reading), targets } }];
};

function targetsOf(object: Fields, home: string): OperatorTargets | undefined {
  const installed = object.child("metadata").child("annotations").raw["olm.targetNamespaces"];
  if (typeof installed === "string") return installed === "" ? "all" : installed.split(",");
  const modes = object
    .child("spec")
    .children("installModes")
    .filter(({ raw }) => raw.supported === true);
  // OpenShift comes with an OperatorGroup for all namespaces there.
  return home === "openshift-operators" || modes.map((mode) => mode.string("type")).join() === "AllNamespaces"
    ? "all"
    : undefined;
}

/** The roles through which admin, edit and view get an API that the operator owns. */
function apiRoles(api: Fields, isCrd: boolean, declared: Declared): SnapshotPart[] {
  const [resource = "", ...rest] = api.string("name").split(".");
  const group = isCrd ? rest.join(".") : api.string("group");
  const feeder = (suffix: string, aggregate: string, rule: PolicyRule): SnapshotPart => {
    const labels = { [`${RBAC_GROUP}/aggregate-to-${aggregate}`]: "true" };
    return {
      rbac: {
        kind: "ClusterRole",
        name: `${resource}.${group}-${api.string("version")}-${suffix}`,
        labels,
        rules: [rule],
        ...declared,
      },
    };
  };
  if (resource === "" || group === "") api.refuse("name", "must name the resource and its API group");
  const definition = {
    apiGroups: ["apiextensions.k8s.io"],
    resources: ["customresourcedefinitions"],
    resourceNames: [`${resource}.${group}`],
    verbs: ["get"],
  };
  return [
    ...Object.entries(API_ROLES).map(([name, verbs]) =>
      feeder(name, name, { apiGroups: [group], resources: [resource], verbs }),
    ),
    ...(isCrd ? [feeder("crdview", "view", definition)] : []),
  ];
}

/** The accounts, roles and bindings that Operator Lifecycle Manager creates for an operator in its own namespace. */
export const readClusterServiceVersion: ObjectReader = (object, reading) => {
  const metadata = object.child("metadata");
  // OLM puts a copy into each target namespace, which installs nothing.
  if (metadata.child("labels").has("olm.copiedFrom") || object.child("status").raw.reason === "Copied") return [];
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
    const common = { name, namespace, derivedFrom, source: sourceAt(reading, entry.path) };
    const rules = entry.children("rules");
    const role: Role = {
      kind,
      ...common,
      rules: rules.map((rule) => readRule(rule, kind === "Role")),
      ruleLines: linesOf(entry, reading),
    };
    const subject = { kind: "ServiceAccount", name: account, namespace: home } as const;
    const binding: Binding = { kind: `${kind}Binding`, ...common, roleRef: { kind, name }, subjects: [subject] };
    return [{ rbac: role }, { rbac: binding }, { account: { ...common, ...subject } }];
  };

  const local = install.children("permissions").flatMap((entry) => grant(entry, home));
  const permissions = local.flatMap((part) => ("rbac" in part ? part.rbac : []));
  const ownedBy = (field: string, isCrd: boolean): SnapshotPart[] =>
    object
      .child("spec")
      .child(field)
      .children("owned")
      .flatMap((api) => apiRoles(api, isCrd, { derivedFrom, source: sourceAt(reading, api.path) }));
  return [
    ...local,
    {
      operator: {
        kind: reading.kind,
        name: operator,
        namespace: home,
        source: reading.source,
        targets: targetsOf(object, home),
        permissions,
      },
    },
    ...ownedBy("customresourcedefinitions", true),
    ...ownedBy("apiservicedefinitions", false),
    ...install.children("clusterPermissions").flatMap((entry) => grant(entry, undefined)),
    ...install.children("deployments").map((deployment) => ({
      workload: {
        ...workloadOf(
          { kind: "Deployment", name: deployment.string("name"), namespace: home },
          deployment.child("spec").child("template").child("spec"),
          reading,
        ),
        derivedFrom,
        source: sourceAt(reading, deployment.path),
      },
    })),
  ];
};
