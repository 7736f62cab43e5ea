import { appendFileSync } from "node:fs";
import { numbers, range } from "./generate.ts";
import { race, report, node, rolegraph, save } from "./measure.ts";

export async function benchUsage(): Promise<void> {
  const next = numbers();
  const event = (id: number, stage: string): string => {
    const [namespace, time] = [`tenant-${next(50)}`, new Date(1.8e12 + id * 10).toISOString()];
    return JSON.stringify({
      ...{
        kind: "Event",
        apiVersion: "audit.k8s.io/v1",
        level: "Metadata",
        auditID: `8c5e7f0a-1b2c-4d3e-9f40-${String(id).padStart(12, "0")}`,
        stage,
      },
      ...{ requestURI: `/api/v1/namespaces/${namespace}/pods/pod-${id}`, verb: "get" },
      user: { username: `user-${id % 200}`, groups: ["system:authenticated"] },
      ...{ sourceIPs: ["10.0.0.1"], userAgent: "kubectl/v1.34.3 (linux/amd64) kubernetes/0000000" },
      objectRef: { resource: "pods", namespace, name: `pod-${id}`, apiVersion: "v1" },
      ...{ responseStatus: { metadata: {}, code: 200 }, requestReceivedTimestamp: time, stageTimestamp: time },
      annotations: {
        "authorization.k8s.io/decision": "allow",
        "authorization.k8s.io/reason": `RBAC: allowed by RoleBinding "team/${namespace}" of ClusterRole "edit"`,
      },
    });
  };
  const file = save("audit.log", "");
  for (let [bytes, id] = [0, 0]; bytes < 2 ** 30; id += 5000) {
    const text = range(
      5000,
      (at) => `${event(id + at, "RequestReceived")}\n${event(id + at, "ResponseComplete")}\n`,
    ).join("");
    appendFileSync(file, text);
    bytes += text.length;
  }
  const { parse, one, all } = await race(
    {
      parse: node(
        `require("readline").createInterface(require("fs").createReadStream(${JSON.stringify(file)})).on("line", (line) => JSON.parse(line))`,
      ),
      one: rolegraph(`usage --audit-log ${file} --as user-7 --demo`),
      all: rolegraph(`usage --audit-log ${file}`),
    },
    3,
  );
  const baseline = { baseline: parse.ms, of: "JSON.parse of each line" };
  report("`usage` for one subject, 1 GiB audit log", one.ms, "ms", { ...baseline, atMost: 0.5 });
  report("The same for all users", all.ms, "ms", baseline);
  report("Its memory", all.mib, "MiB");
}
