/** Many tenants on one server, beside one administrator who asks the same questions. */
import { dig } from "@rolegraph/manifests";
import { generate } from "./generate.ts";
import { type Cost, memoryOf, quantile, report, serve } from "./measure.ts";

const [VIEWERS, ROUNDS] = [200, 15];

interface Tenant {
  readonly user: string;
  readonly namespace: string;
}

const QUESTIONS: readonly ((tenant: Tenant) => string)[] = [
  ({ user, namespace }) => `access?user=${user}&namespace=${namespace}&grants=false&limit=150`,
  ({ namespace }) => `who-can?verb=get&resource=secrets&namespace=${namespace}`,
  ({ user, namespace }) => `can-i?user=${user}&verb=get&resource=secrets&namespace=${namespace}`,
  ({ namespace }) => `lint?namespace=${namespace}`,
  ({ user }) => `subject?user=${user}`,
];

/** Every tenant has a tab open, and one client asks for each in turn. The first pass over the questions warms the server. */
async function serveTo(
  kubeconfig: string,
  tenants: readonly Tenant[],
  headersOf: (tenant: Tenant) => Record<string, string>,
): Promise<Cost> {
  const server = await serve(
    `--kubeconfig ${kubeconfig} --auth-proxy --user-header x-user --group-header x-groups --log-level error`,
  );
  const abort = new AbortController();
  const get = (tenant: Tenant, route: string, signal?: AbortSignal): Promise<Response> =>
    fetch(`${server.url}api/v1/contexts/test/${route}`, { headers: headersOf(tenant), signal });
  const streams: Response[] = [];
  for (const tenant of tenants) streams.push(await get(tenant, "events", abort.signal));
  const times: number[] = [];
  for (let round = 0; round < QUESTIONS.length + ROUNDS; round++) {
    for (const [index, tenant] of tenants.entries()) {
      const started = performance.now();
      const response = await get(tenant, QUESTIONS[(round + index) % QUESTIONS.length]?.(tenant) ?? "");
      const text = await response.text();
      if (!response.ok || text.includes("could not be asked")) throw new Error(text);
      if (round >= QUESTIONS.length) times.push(performance.now() - started);
    }
  }
  const mib = memoryOf(server.pid, "VmHWM");
  abort.abort();
  server.stop();
  return { ms: quantile(times, 0.95), mib };
}

export async function benchViewers(kubeconfig: string): Promise<void> {
  const owners = generate(5000).filter(({ kind, metadata }) => kind === "RoleBinding" && metadata.name === "owner");
  const byUser = new Map(
    owners.map((owner) => [String(dig([dig(owner, "subjects")].flat()[0], "name")), owner.metadata.namespace ?? ""]),
  );
  const tenants = [...byUser].slice(0, VIEWERS).map(([user, namespace]) => ({ user, namespace }));
  const admin = await serveTo(kubeconfig, tenants, () => ({ "x-user": "root", "x-groups": "system:masters" }));
  const many = await serveTo(kubeconfig, tenants, ({ user }) => ({ "x-user": user }));
  report(`${VIEWERS} viewers of different namespaces: memory`, many.mib, "MiB", {
    baseline: admin.mib,
    of: "one administrator",
    atMost: 2,
  });
  report("Their warm answers, 95%", many.ms, "ms", { baseline: admin.ms, of: "one administrator", atMost: 2 });
}
