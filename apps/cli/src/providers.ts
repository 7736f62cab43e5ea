/** The contexts of a command that keeps running. */
import type { ContextProvider } from "@rolegraph/runtime";
import { isFleet } from "./fleet/command.ts";
import { membersOfOptions } from "./members.ts";
import type { SourceOptions } from "./options.ts";
import { reportProblems } from "./output/problems.ts";
import { load, loadQuietly } from "./source.ts";

export async function providersOf(command: string, options: SourceOptions): Promise<ContextProvider[]> {
  const { clusterProvider, fixedProvider } = await import("@rolegraph/runtime");
  const fleet = isFleet(options) ? await (await import("./fleet/members.ts")).fleetOf(command, options) : undefined;
  if (fleet && (options.filename ?? options.at) !== undefined) {
    return [...fleet].map(([name, own], index) =>
      fixedProvider(
        { name, kind: "files", current: index === 0, namespace: "default" },
        async () => (await loadQuietly({ ...options, ...own }, "all")).state,
      ),
    );
  }
  if (options.filename ?? options.demo ?? options.change ?? options.delete ?? options.at) {
    const { state, comparison, namespace } = await load(options, "all");
    const name = options.demo ? "demo" : "files";
    return [fixedProvider({ name, kind: name, current: true, namespace }, () => Promise.resolve(comparison ?? state))];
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
  const members = await membersOfOptions(options);
  reportProblems(members?.problems ?? []);
  return contexts.map((context) =>
    clusterProvider(context, context.name === current, {
      namespaces: options.namespaces,
      members,
      ...(options.timeout && { timeoutSeconds: options.timeout }),
    }),
  );
}
