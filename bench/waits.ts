/** How long a quick question waits while the server does slow work, and what that work leaves in memory. */
import { setTimeout as sleep } from "node:timers/promises";
import { NEW_FEEDER } from "./files.ts";
import { generate } from "./generate.ts";
import { listOf, memoryOf, report, save, serve } from "./measure.ts";

export async function benchWaits(): Promise<void> {
  const server = await serve(`-f ${save("big.json", listOf(generate(5000)))} --change ${NEW_FEEDER}`);
  const get = async (route: string, signal?: AbortSignal): Promise<unknown> =>
    (await fetch(`${server.url}api/v1/contexts/files/${route}`, { signal })).arrayBuffer();
  const canI = async (): Promise<number> => {
    const started = performance.now();
    await get("can-i?user=ann&verb=get&resource=pods");
    return performance.now() - started;
  };
  const slowestDuring = async (work: Promise<unknown>): Promise<number> => {
    const done = work.then(() => true);
    let slowest = 0;
    while (!(await Promise.race([done, sleep(5, false)]))) slowest = Math.max(slowest, await canI());
    return slowest;
  };

  await canI();
  await sleep(3000);
  const start = memoryOf(server.pid, "VmRSS");
  const audits = Promise.all(["diff", "risks", "escalations", "lint"].map((name) => get(name)));
  report("Slowest `can-i` during the first `diff` and audits", await slowestDuring(audits), "ms");
  const abandoned = Array.from({ length: 20 }, () => get("snapshot", AbortSignal.timeout(30)));
  report(
    "The same during 20 abandoned downloads of the snapshot",
    await slowestDuring(Promise.allSettled([...abandoned, sleep(1000)])),
    "ms",
  );
  await sleep(62_000);
  report("Memory a minute later", memoryOf(server.pid, "VmRSS"), "MiB", { baseline: start, of: "at the start" });
  server.stop();
}
