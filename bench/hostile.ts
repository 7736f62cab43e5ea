/** Large and hostile input on the big cluster, and what it costs the others who use the same server. */
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { encodeLinkData } from "@rolegraph/links";
import { EMPTY_SNAPSHOT, RBAC_GROUP } from "@rolegraph/rbac";
import { generate } from "./generate.ts";
import { listOf, memoryOf, race, report, rolegraph, save, serve } from "./measure.ts";

const times = <Item>(length: number, make: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index));
const policyOf = (checks: readonly object[]): string =>
  JSON.stringify({ format: "rolegraph-policy", version: 1, checks });
const CAN = { verbs: "get", resources: "secrets" };

function bindingOf(name: string, namespace: string, kind: string, subject: string): object {
  return {
    ...{ apiVersion: `${RBAC_GROUP}/v1`, kind: "RoleBinding", metadata: { name, namespace } },
    roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: "edit" },
    subjects: [{ kind, name: subject }],
  };
}

async function timed(work: Promise<Response>): Promise<number> {
  const started = performance.now();
  await (await work).text();
  return performance.now() - started;
}

/** The longest that `ask` takes while `work` goes on. */
async function longestWait(work: Promise<unknown>, ask: () => Promise<Response>): Promise<number> {
  const ended = work.then(() => true);
  let longest = 0;
  while (!(await Promise.race([ended, sleep(100, false)]))) longest = Math.max(longest, await timed(ask()));
  return longest;
}

async function benchServer(big: string): Promise<void> {
  const server = await serve(`-f ${big} --data-dir ${path.join(path.dirname(big), "data")} --log-level error`);
  const api = `${server.url}api/v1`;
  const { items } = (await (await fetch(`${api}/contexts`)).json()) as { items: { name: string }[] };
  const context = `${api}/contexts/${encodeURIComponent(items[0]?.name ?? "")}`;
  const risks = (): Promise<Response> => fetch(`${context}/risks?limit=20`);
  await timed(risks());
  const body = JSON.stringify({
    policy: policyOf(
      times(2000, (at) => ({
        name: `check-${at}`,
        can: { ...CAN, namespaces: `tenant-${at}` },
        only: "User/root",
        indirect: true,
      })),
    ),
    change: listOf(times(4000, (at) => bindingOf("extra", `tenant-${at}`, "User", `guest-${at}`))),
  });
  const heavy = fetch(`${context}/check`, { method: "POST", headers: { "content-type": "application/json" }, body });
  report(
    "`risks` beside a change of 4,000 bindings with 2,000 indirect checks, at worst",
    await longestWait(heavy, risks),
    "ms",
    { atMost: 1000 },
  );
  report(
    `The server's memory by then (that request got ${(await heavy).status})`,
    memoryOf(server.pid, "VmHWM"),
    "MiB",
    { atMost: 2048 },
  );

  const roles = times(600_000, (at) => ({
    kind: "ClusterRole" as const,
    name: `role-${at}`,
    rules: [{ verbs: ["get"], apiGroups: [""], resources: ["pods"] }],
  }));
  const link = encodeLinkData({ snapshot: { ...EMPTY_SNAPSHOT, roles } });
  const upload = fetch(`${api}/links`, { method: "POST", headers: { "content-type": "text/plain" }, body: link });
  const quick = (): Promise<Response> => fetch(`${context}/can-i?user=ann&verb=get&resource=pods`);
  report("`can-i` beside the upload of a link of 600,000 roles, at worst", await longestWait(upload, quick), "ms", {
    atMost: 200,
  });
  server.stop();
}

async function benchNames(work: string, file: string, names: readonly string[]): Promise<void> {
  const command = (kind: string): string[] => {
    const policy = save(`${kind}.yaml`, policyOf([{ name: "people", can: CAN, [kind]: [...names, "User/user-1"] }]));
    return rolegraph(`check -f ${file} --policy ${policy}`);
  };
  const { never, only } = await race({ never: command("never"), only: command("only") }, 3);
  report(work, never.ms, "ms", { baseline: only.ms, of: "under `only`", atMost: 1.25 });
}

export async function benchHostile(): Promise<void> {
  const [objects, small] = [generate(5000), save("small.json", listOf(generate(500)))];
  const big = save("big.json", listOf(objects));
  await benchNames(
    "`check` with 1,000 names under `never`",
    big,
    times(1000, (at) => `User/left.${at}@example.com`),
  );
  await benchNames(
    "`check` with 10,000 patterns under `never`, on a tenth",
    small,
    times(10_000, (at) => `User/left.${at}@*`),
  );

  const people = save(
    "people.csv",
    `user,group\n${times(20_000, (at) => `person-${at}@example.com,team-${at % 200}\n`).join("")}`,
  );
  const { review } = await race({ review: rolegraph(`review -f ${big} --members ${people} -o csv`) }, 1);
  report("`review -o csv` of 20,000 people in 200 groups: memory", review.mib, "MiB", { atMost: 600 });
  await benchServer(big);
}
