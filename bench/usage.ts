import { appendFileSync } from "node:fs";
import { numbers, range } from "./generate.ts";
import { race, report, rolegraph, save } from "./measure.ts";

export async function benchUsage(): Promise<void> {
  const next = numbers();
  const event = (id: number, stage: string): string =>
    JSON.stringify({
      kind: "Event",
      auditID: String(id),
      stage,
      verb: "get",
      user: { username: `user-${id % 200}`, groups: ["system:authenticated"] },
      userAgent: "x".repeat(400),
      objectRef: { resource: "pods", namespace: `tenant-${next(50)}`, name: `pod-${id}` },
    });
  const file = save("audit.log", "");
  for (let [bytes, id] = [0, 0]; bytes < 2 ** 30; id += 5000) {
    const text = range(
      5000,
      (at) => `${event(id + at, "RequestReceived")}\n${event(id + at, "ResponseComplete")}\n`,
    ).join("");
    appendFileSync(file, text);
    bytes += text.length;
  }
  const { usage } = await race({ usage: rolegraph(`usage --audit-log ${file}`) }, 1);
  report("`usage` on a 1 GiB audit log", usage.ms, "ms");
  report("Its memory", usage.mib, "MiB");
}
