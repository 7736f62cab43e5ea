/** What a large export of EKS adds to a question. */
import { generate, range } from "./generate.ts";
import { listOf, race, report, rolegraph, save } from "./measure.ts";

const POLICIES = ["View", "Edit", "Admin"];

export async function benchClouds(): Promise<void> {
  const cluster = save("cloud-cluster.json", listOf(generate(5000)));
  const outputs = range(10_000, (at) => {
    const own = { clusterName: "big", principalArn: `arn:aws:iam::111122223333:role/team-${at}` };
    const policyArn = `arn:aws:eks::aws:cluster-access-policy/AmazonEKS${POLICIES[at % POLICIES.length] ?? ""}Policy`;
    const accessScope = { type: "namespace", namespaces: [`tenant-${at % 5000}`] };
    return [
      { accessEntry: { ...own, username: `team-${at}:{{SessionName}}`, kubernetesGroups: [], type: "STANDARD" } },
      { associatedAccessPolicies: [{ policyArn, accessScope }], ...own },
    ];
  });
  const entries = save(
    "access.json",
    outputs
      .flat()
      .map((each) => JSON.stringify(each, undefined, 4))
      .join("\n"),
  );
  for (const question of ["who-can get secrets -n tenant-7", "escalations"]) {
    const asked = `${question} -f ${cluster}`;
    const { bare, whole } = await race(
      { bare: rolegraph(asked), whole: rolegraph(`${asked} --members ${entries}`) },
      3,
    );
    report(`\`${question}\` with 10,000 access entries`, whole.ms, "ms", {
      baseline: bare.ms,
      of: "without",
      atMost: 1.5,
    });
  }
}
