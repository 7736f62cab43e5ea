/** Beside a general scanner of manifests, on a repository of common size. */
import { mkdirSync } from "node:fs";
import path from "node:path";
import { toYaml } from "@rolegraph/manifests";
import { groupBy } from "@rolegraph/rbac";
import { ensureTrivy } from "../scripts/test-tools.ts";
import { generate } from "./generate.ts";
import { race, report, rolegraph, save } from "./measure.ts";

export async function benchScanner(): Promise<void> {
  const trivy = ensureTrivy();
  if (!trivy) return console.error("The part `scanner` was left out. Install trivy, or micromamba.");
  const objects = generate(160);
  const root = path.dirname(save("trivy.yaml", ""));
  const folder = path.join(root, "repository");
  mkdirSync(folder);
  for (const [namespace = "cluster", own] of groupBy(objects, ({ metadata }) => metadata.namespace))
    save(`repository/${namespace}.yaml`, own.map((each) => toYaml(each)).join("---\n"));
  // With its embedded checks, and without a call to any host.
  const offline = [
    "--skip-check-update",
    "--skip-version-check",
    "--disable-telemetry",
    "--cache-dir",
    path.join(root, "trivy"),
  ];
  const { scanner } = await race({ scanner: [trivy, "config", "--quiet", ...offline, folder] }, 1);
  const { lint, risks } = await race({ lint: rolegraph(`lint -f ${folder}`), risks: rolegraph(`risks -f ${folder}`) });
  report(`\`lint\` and \`risks\` on ${objects.length.toLocaleString("en")} objects`, lint.ms + risks.ms, "ms", {
    baseline: scanner.ms,
    of: "`trivy config`",
    atMost: 0.02,
  });
}
