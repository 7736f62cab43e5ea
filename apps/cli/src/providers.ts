/** The contexts of a command that keeps running. */
import { configFor } from "@rolegraph/inputs";
import type { ContextProvider } from "@rolegraph/runtime";
import { memberListsOf } from "@rolegraph/sources";
import { clustersOf, fleetOf, isFleet } from "./fleet.ts";
import type { SourceOptions } from "./options.ts";
import { Run } from "./run.ts";
import { withMemberFlags } from "./source.ts";

/** The list changes in place when a repository gains or loses a cluster. */
export async function providersOf(run: Run, options: SourceOptions): Promise<ContextProvider[]> {
  const { clusterProvider, fixedProvider } = await import("@rolegraph/runtime");
  const clusters = await clustersOf(run, options);
  if (
    options.filename &&
    options.at === undefined &&
    options.base !== "cluster" &&
    (clusters.length > 0 || !isFleet(options))
  )
    return (await import("./followed-files.ts")).followedProviders(run, options, clusters);
  const fleet = isFleet(options) ? await fleetOf(options) : undefined;
  if (fleet && (options.filename ?? options.at) !== undefined) {
    return [...fleet].map(([name, own], index) =>
      fixedProvider(
        { name, kind: "files", current: index === 0, namespace: "default" },
        async () => (await new Run(run.terminal).load({ ...options, ...own }, { isQuiet: true })).state,
      ),
    );
  }
  if (options.filename ?? options.demo ?? options.change ?? options.delete ?? options.at) {
    const { about, defaultNamespace: namespace } = await run.load(options);
    const name = options.demo ? "demo" : "files";
    return [fixedProvider({ name, kind: name, current: true, namespace }, () => Promise.resolve(about))];
  }
  const { loadKubeconfig, selectContext } = await import("@rolegraph/cluster");
  const kubeconfig = loadKubeconfig(options.kubeconfig);
  const contexts = kubeconfig.contexts.filter(({ name }) => fleet?.has(name) ?? true);
  if (contexts.length === 0 && options.kubeconfig === undefined && options.context === undefined) return [];
  // Without a usable current context none is opened, and the caller names one.
  const current =
    options.context === undefined && contexts.length > 0
      ? kubeconfig.current
      : selectContext(kubeconfig, options.context).name;
  const { state } = await run.load({}, { source: withMemberFlags({ kind: "nothing" }, options) });
  const members = options.members && memberListsOf(state.file.snapshot);
  const served = options.context === undefined ? contexts : contexts.filter(({ name }) => name === current);
  return served.map((context) =>
    clusterProvider(context, context.name === current, {
      config: configFor(["."]),
      namespaces: options.namespaces,
      members,
      ...(options.timeout && { timeoutSeconds: options.timeout }),
    }),
  );
}
