/** What rules are about, for a reader who does not know Kubernetes' resources. */
import { formatResource, type PolicyRule, unique } from "@rolegraph/rbac";

/** Each with its resources, as `RESOURCE.GROUP`. In the order in which they are told. */
export const TOPICS: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    workloads:
      "pods replicationcontrollers deployments.apps statefulsets.apps daemonsets.apps replicasets.apps jobs.batch cronjobs.batch",
    logs: "pods/log",
    ConfigMaps: "configmaps",
    networking:
      "services endpoints endpointslices.discovery.k8s.io ingresses.networking.k8s.io networkpolicies.networking.k8s.io",
    storage: "persistentvolumeclaims persistentvolumes storageclasses.storage.k8s.io",
    "roles and bindings": ["roles", "rolebindings", "clusterroles", "clusterrolebindings"]
      .map((name) => `${name}.rbac.authorization.k8s.io`)
      .join(" "),
    "service accounts": "serviceaccounts",
    nodes: "nodes",
    namespaces: "namespaces",
    quotas: "resourcequotas limitranges",
    events: "events events.events.k8s.io",
  }).map(([topic, resources]) => [topic, resources.split(" ")]),
);

export const EVERYTHING_TOPIC = "everything";

const TOPIC_OF = new Map([...TOPICS].flatMap(([topic, resources]) => resources.map((each) => [each, topic] as const)));
const RANKS = new Map([...TOPICS.keys()].map((topic, rank) => [topic, rank]));
/** What everyone may ask about themselves says nothing of a role. */
const IS_ABOUT_ONESELF = /^(?:selfsubject|localsubjectaccessreviews)/;

function topicsOfRule({ apiGroups = [], resources = [], nonResourceURLs }: PolicyRule): string[] {
  if (nonResourceURLs?.length) return ["URLs of the API server"];
  return apiGroups.flatMap((group) =>
    resources.flatMap((name) => {
      if (IS_ABOUT_ONESELF.test(name)) return [];
      if (name === "*") return group === "*" ? EVERYTHING_TOPIC : `all of ${group || "the core API"}`;
      const spelt = formatResource(group === "*" ? "" : group, name);
      return TOPIC_OF.get(spelt) ?? spelt;
    }),
  );
}

/** The best known first. A resource without a topic stands for itself. */
export function topicsOf(rules: readonly PolicyRule[]): string[] {
  const [named, whole] = [true, false].map((isNamed) =>
    unique(rules.filter(({ resourceNames }) => Boolean(resourceNames?.length) === isNamed).flatMap(topicsOfRule)),
  ) as [string[], string[]];
  if (whole.includes(EVERYTHING_TOPIC)) return [EVERYTHING_TOPIC];
  const rankOf = (topic: string): number => RANKS.get(topic) ?? RANKS.size + Number(topic.includes("/"));
  const inOrder = (topics: string[]): string[] => topics.sort((a, b) => rankOf(a) - rankOf(b));
  const limited = inOrder(named.filter((topic) => !whole.includes(topic)));
  return [
    ...inOrder(whole),
    ...limited.map((topic) => `certain ${topic.replace(/^everything|^all of/, "objects of")}`.replace(/ of$/, "")),
  ];
}
