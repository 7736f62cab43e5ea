import { type Config, snapshotOf, type SnapshotPart } from "@rolegraph/manifests";
import { type ApiResource, count, EMPTY_SNAPSHOT, memoize, type Snapshot } from "@rolegraph/rbac";
import { ApiClient } from "./client.ts";
import { discover, type Discovery } from "./discovery.ts";
import { ClusterError } from "./errors.ts";
import { type Context, serverOf } from "./kubeconfig.ts";
import { type Listing, listReadable, type ReadableListings } from "./listing.ts";
import { ALL_TYPES, optionalTypesFor, RBAC_TYPES, type ResourceType } from "./resource-types.ts";

export interface ClusterOptions {
  /** Where to read if listing in all namespaces is forbidden. By default the context's namespace. */
  readonly namespaces?: readonly string[];
  /** The Kubernetes version whose API catalogue stands in for a group that cannot be discovered. */
  readonly defaultsVersion?: string;
  /** With the extent `rbac`, also list the Namespaces, which tells a misspelt one from an empty one. */
  readonly withNamespaces?: boolean;
  /** Called every second while the lists are read. */
  readonly onProgress?: (progress: { bytes: number; waitingFor: readonly string[] }) => void;
  /** rolegraph.yaml, for its operators and for the gaps that it closes. */
  readonly config?: Config;
  readonly env?: NodeJS.ProcessEnv;
  /** Gives up after waiting this long. Time in which the process was busy with other work does not count. */
  readonly timeoutSeconds?: number;
}

/** The others are about files. */
const CLOSED_IN_CLUSTERS = ["operator", "cloud", "role", "user", "group"];

const markedIn = memoize((_: Discovery): { key?: string; resources?: readonly ApiResource[] } => ({}));

/** The same list for as long as the same resources run pods, so that what is worked out from it is kept. */
function withSchemas(discovery: Discovery, defined: readonly ApiResource[]): readonly ApiResource[] {
  const running = defined.flatMap(({ group, name, runsPods }) => (runsPods ? `${name}.${group}` : []));
  const [last, key] = [markedIn(discovery), running.join()];
  if (last.key !== key)
    Object.assign(last, {
      key,
      resources: discovery.resources.map((each) =>
        running.includes(`${each.name}.${each.group}`) ? { ...each, runsPods: true } : each,
      ),
    });
  return last.resources ?? discovery.resources;
}

export function assemble(readables: readonly ReadableListings[], discovery: Discovery, config?: Config): Snapshot {
  const sorted = readables
    .flatMap(({ listings }) => listings)
    .map((listing) => (listing.sorted ??= snapshotOf(partsIn(listing))));
  const all = <Item>(list: (each: Snapshot) => readonly Item[]): Item[] => ([] as Item[]).concat(...sorted.map(list));
  const operatorObjects = all((each) => each.operatorObjects ?? []);
  const groups = all((each) => each.groups ?? []);
  const patterns =
    config?.ignore.flatMap(({ target, pattern }) =>
      CLOSED_IN_CLUSTERS.includes(target) ? `${target}:${pattern}` : [],
    ) ?? [];
  return {
    ...EMPTY_SNAPSHOT,
    roles: all(({ roles }) => roles),
    bindings: all(({ bindings }) => bindings),
    serviceAccounts: all(({ serviceAccounts }) => serviceAccounts),
    namespaces: all(({ namespaces }) => namespaces),
    workloads: all(({ workloads }) => workloads),
    resources: withSchemas(
      discovery,
      all(({ resources }) => resources),
    ),
    ...(operatorObjects.length > 0 && { operatorObjects }),
    ...(groups.length > 0 && { groups }),
    ...(config?.operators.length && { operators: config.operators }),
    ...(patterns.length > 0 && { closed: { patterns, count: 0 } }),
    gaps: [...readables.flatMap(({ gap }) => gap ?? []), ...discovery.gaps],
    fromCluster: true,
    kubernetesVersion: discovery.version,
  };
}

function partsIn({ items }: Listing): SnapshotPart[] {
  const parts: SnapshotPart[] = [];
  for (const each of items.values()) for (const part of each) parts.push(part);
  return parts;
}

/** Reads a cluster once. `rbac` leaves out accounts, namespaces and workloads, which no decision depends on. */
export async function loadSnapshot(
  context: Context,
  extent: "rbac" | "all",
  options: ClusterOptions = {},
): Promise<Snapshot> {
  const abort = new AbortController();
  const client = new ApiClient(context, {
    env: options.env,
    signal: abort.signal,
    operators: options.config?.operators,
  });
  const collections = ALL_TYPES.filter(
    (each) => extent === "all" || RBAC_TYPES.includes(each) || (options.withNamespaces && each.kind === "Namespace"),
  );
  const waiting = new Set(collections);
  const report = (): void =>
    options.onProgress?.({ bytes: client.bytesRead, waitingFor: [...waiting].map(({ resource }) => resource) });
  let [seconds, reporting]: [number, NodeJS.Timeout | undefined] = [0, undefined];
  const timedOut = new Promise<never>((_, reject) => {
    reporting = setInterval(() => {
      report();
      if (++seconds < (options.timeoutSeconds ?? Infinity)) return;
      reject(
        new ClusterError(
          `${serverOf(context).origin} did not answer in full within ${count(seconds, "second")}.`,
          "Check the cluster, or raise --timeout.",
        ),
      );
    }, 1000);
  });
  try {
    const read = (resourceType: ResourceType): Promise<ReadableListings> =>
      listReadable(client, resourceType, options.namespaces ?? [context.namespace]).finally(() =>
        waiting.delete(resourceType),
      );
    // Cluster-scoped lists are short. They and the catalogue take turns on one connection, since each new one costs a handshake.
    let turn: Promise<unknown> = Promise.resolve();
    const inTurn = <Result>(work: () => Promise<Result>): Promise<Result> => {
      const result = turn.then(work);
      turn = result;
      return result;
    };
    const lists = Promise.all(collections.map((each) => (each.namespaced ? read(each) : inTurn(() => read(each)))));
    const discovering = inTurn(() => discover(client, options.defaultsVersion));
    const optional = discovering.then(({ resources }) =>
      Promise.all(
        optionalTypesFor(resources, client.operators)
          .filter(({ group }) => extent === "all" || group.endsWith(".openshift.io"))
          .map(read),
      ),
    );
    const [readables, discovery, more] = await Promise.race([Promise.all([lists, discovering, optional]), timedOut]);
    return assemble([...readables, ...more], discovery, options.config);
  } finally {
    clearInterval(reporting);
    abort.abort();
  }
}
