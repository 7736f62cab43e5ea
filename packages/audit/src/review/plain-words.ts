/** What a role allows, for a reader who does not know Kubernetes' resources. */
import {
  allowsSomeName,
  capitalized,
  describeRule,
  formatResource,
  joinWords,
  memoize,
  plainRulesOf,
  POD_STREAMS,
  Policy,
  type PolicyRule,
  RBAC_GROUP,
  type Role,
  splitResource,
  unique,
  withinNamespace,
} from "@rolegraph/rbac";
import { permission, type Permission, WRITE } from "../risks/permission.ts";

/** In the order in which they are told: the most sensitive first. */
const TOPICS: readonly (readonly [string, string])[] = [
  ["Secrets", "secrets"],
  ["roles and bindings", "roles rolebindings clusterroles clusterrolebindings"],
  [
    "workloads",
    "pods bindings deployments statefulsets daemonsets replicasets replicationcontrollers jobs cronjobs controllerrevisions podtemplates horizontalpodautoscalers poddisruptionbudgets",
  ],
  ["service accounts", "serviceaccounts"],
  ["nodes", "nodes"],
  ["namespaces", "namespaces"],
  [
    "admission and API extensions",
    "mutatingwebhookconfigurations validatingwebhookconfigurations validatingadmissionpolicies validatingadmissionpolicybindings customresourcedefinitions apiservices",
  ],
  ["configuration", "configmaps"],
  ["networking", "services endpoints endpointslices ingresses ingressclasses networkpolicies"],
  ["storage", "persistentvolumeclaims persistentvolumes storageclasses volumeattachments csidrivers csinodes"],
  ["logs", "pods/log"],
  ["quotas", "resourcequotas limitranges"],
  ["events", "events"],
];
const TOPIC_OF = new Map(
  TOPICS.flatMap(([topic, resources]) => resources.split(" ").map((resource) => [resource, topic] as const)),
);
/** Resources without a topic, such as an operator's, are named only where there is little else. */
const OTHERS_TOLD = 3;

/** What no verb's name tells. */
const POWERS: readonly (readonly [string, Permission])[] = [
  ["runs commands in pods", permission("get create", "", "pods/exec pods/attach")],
  [
    "acts as service accounts",
    [...permission("impersonate", "", "serviceaccounts"), ...permission("create", "", "serviceaccounts/token")],
  ],
  ["acts as other people", permission("impersonate", "", "users groups")],
  ["hands out access that it does not hold", permission("bind escalate", RBAC_GROUP, "roles clusterroles")],
  ["approves certificates", permission("approve", "certificates.k8s.io", "signers")],
];

const ADMINISTER = permission(WRITE, RBAC_GROUP, "roles rolebindings clusterrolebindings");
const RANKS = new Map(TOPICS.flatMap(([name], rank) => [[name, rank] as const, [`certain ${name}`, rank] as const]));
const READS = ["get", "list", "watch", "*"];
const CHANGES = ["create", "update", "patch", "delete", "deletecollection", "*"];

export const ACCESS_LEVELS = ["administer", "change", "read"] as const;
export type AccessLevel = (typeof ACCESS_LEVELS)[number];

export interface RoleInWords {
  /** `administer` decides who else gets access. Undefined for a role that allows nothing there. */
  readonly level: AccessLevel | undefined;
  readonly allows: string;
}

function topicsOf({ apiGroups = [], resources = [], resourceNames, nonResourceURLs }: PolicyRule): string[] {
  if (nonResourceURLs?.length) return ["the API server's own endpoints"];
  const topics = apiGroups.flatMap((group) =>
    resources.flatMap((name) => {
      const { resource, subresource } = splitResource(name);
      if (
        resource.startsWith("selfsubject") ||
        resource === "localsubjectaccessreviews" ||
        POD_STREAMS.includes(subresource ?? "")
      )
        return [];
      if (resource === "*")
        return subresource
          ? `the ${subresource} of any object`
          : group === "*"
            ? "everything"
            : `everything in ${group || "the core API"}`;
      const isStandard = !group.includes(".") || group.endsWith(".k8s.io");
      const topic = TOPIC_OF.get(name) ?? TOPIC_OF.get(resource);
      // Another group's resource may be called like one of Kubernetes' own.
      return topic === undefined ? resource : isStandard ? topic : formatResource(group, resource);
    }),
  );
  return resourceNames?.length ? topics.map((topic) => `certain ${topic.replace(/^everything/, "objects")}`) : topics;
}

function rankOf(topic: string): number {
  return topic.startsWith("everything") ? -1 : (RANKS.get(topic) ?? TOPICS.length);
}

function inWords(rules: readonly PolicyRule[]): RoleInWords {
  const topicsFor = (verbs: readonly string[]): string[] => {
    const all = unique(rules.filter((rule) => rule.verbs.some((verb) => verbs.includes(verb))).flatMap(topicsOf));
    return all.includes("everything")
      ? ["everything"]
      : all
          .filter((topic) => !(topic.startsWith("certain ") && all.includes(topic.slice("certain ".length))))
          .sort((a, b) => rankOf(a) - rankOf(b));
  };
  const [changed, read] = [topicsFor(CHANGES), topicsFor(READS)];
  const powers = POWERS.filter(([, wanted]) =>
    rules.some((rule) => wanted.some((request) => allowsSomeName(rule, request))),
  ).map(([words]) => words);
  const administers = rules.some((rule) => ADMINISTER.some((request) => allowsSomeName(rule, request)));
  const level = administers
    ? "administer"
    : changed.length + powers.length > 0
      ? "change"
      : read.length > 0
        ? "read"
        : undefined;
  if (changed[0] === "everything" && read[0] === "everything")
    return { level, allows: "Reads and changes everything." };
  const [isRead, isChanged] = [new Set(read), new Set(changed)];
  const both = changed.filter((topic) => isRead.has(topic));
  const clause = (verb: string, topics: readonly string[]): string[] => {
    const named = topics.slice(
      0,
      Math.max(OTHERS_TOLD, topics.filter((topic) => rankOf(topic) < TOPICS.length).length),
    );
    const rest = topics.length - named.length;
    return topics.length > 0 ? [`${verb} ${joinWords(rest > 1 ? [...named, `${rest} other kinds`] : topics)}`] : [];
  };
  const clauses = [
    ...clause("reads and changes", both),
    ...clause(
      "changes",
      changed.filter((topic) => !isRead.has(topic)),
    ),
    ...clause(
      "reads",
      read.filter((topic) => !isChanged.has(topic)),
    ),
    ...(powers.length > 0 ? [joinWords(powers)] : []),
  ];
  const others = clauses.length === 0 ? rules.slice(0, 3).map((rule) => describeRule(rule, 3)) : [];
  return { level, allows: [...clauses, ...others].map((each) => `${capitalized(each)}.`).join(" ") || "Nothing." };
}

const wordsIn = memoize((policy: Policy) => ({
  everywhere: memoize((role: Role) => inWords(plainRulesOf(policy, role))),
  local: memoize((role: Role) =>
    inWords(plainRulesOf(policy, role).flatMap((rule) => withinNamespace(policy.catalog, rule))),
  ),
}));

/** With `local`, only what counts inside a namespace. */
export function roleInWords(policy: Policy, role: Role, local: boolean): RoleInWords {
  return wordsIn(policy.withoutBindings)[local ? "local" : "everywhere"](role);
}
