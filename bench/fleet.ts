/** Many contexts of one real control plane, of a size that a fleet's clusters commonly have. */
import { readFileSync } from "node:fs";
import { ControlPlane } from "../scripts/control-plane.ts";
import { generate, range } from "./generate.ts";
import { fetchingLists } from "./live.ts";
import { race, report, rolegraph, save } from "./measure.ts";

const [CONTEXTS, NAMESPACES, CONCURRENCY] = [50, 500, 4];

export async function benchFleet(): Promise<void> {
  const plane = await ControlPlane.start({ audited: false, modestController: true });
  await plane.put(generate(NAMESPACES));
  await plane.settle();
  const config = JSON.parse(readFileSync(plane.kubeconfig("explorer"), "utf8")) as { contexts: object[] };
  const contexts = range(CONTEXTS, (index) => ({
    ...config.contexts[0],
    name: `${index < 5 ? "few" : "more"}-${index}`,
  }));
  const ask = (patterns: string): string[] =>
    rolegraph(
      `who-can get secrets -n tenant-7 -o json --contexts ${patterns} --concurrency ${CONCURRENCY} --kubeconfig ${save("fleet.kubeconfig", JSON.stringify({ ...config, contexts }))}`,
    );
  const { bare, all, five } = await race(
    { bare: fetchingLists(plane, CONTEXTS, CONCURRENCY), all: ask("*"), five: ask("few-*") },
    3,
  );
  plane.stop();
  report(`\`who-can\` over ${CONTEXTS} contexts of 6,220 objects`, all.ms, "ms", {
    baseline: bare.ms,
    of: "fetching their five lists",
    atMost: 1.5,
  });
  report("Its memory", all.mib, "MiB", { baseline: five.mib, of: "five contexts", atMost: 1.5 });
}
