/** `npm run bench [PART…]` measures Rolegraph beside its baselines and prints a Markdown table. */
import { benchHostile } from "./hostile.ts";
import { cpus, totalmem } from "node:os";
import type { ControlPlane } from "../scripts/control-plane.ts";
import { benchBrowser } from "./browser.ts";
import { benchClouds } from "./clouds.ts";
import { benchChecks, benchFiles, benchOperators, benchScale } from "./files.ts";
import { benchFixes } from "./fixes.ts";
import { benchFleet } from "./fleet.ts";
import { benchHistory } from "./history.ts";
import { benchChange, benchLive, benchLoad, startBigCluster } from "./live.ts";
import { benchRepository } from "./repository.ts";
import { benchScanner } from "./scanner.ts";
import { benchShapes } from "./shapes.ts";
import { benchUsage } from "./usage.ts";
import { benchViewers } from "./viewers.ts";
import { benchWaits } from "./waits.ts";

let plane: ControlPlane | undefined;
const cluster = async (): Promise<ControlPlane> => (plane ??= await startBigCluster());

// The parts on files come first, while no control plane competes for the processor.
const PARTS: Readonly<Record<string, () => Promise<void>>> = {
  files: benchFiles,
  checks: benchChecks,
  scale: benchScale,
  operators: benchOperators,
  clouds: benchClouds,
  fixes: benchFixes,
  shapes: benchShapes,
  repository: benchRepository,
  scanner: benchScanner,
  usage: benchUsage,
  waits: benchWaits,
  history: benchHistory,
  hostile: benchHostile,
  fleet: benchFleet,
  live: async () => benchLive(await cluster()),
  change: async () => benchChange(await cluster()),
  browser: async () => benchBrowser(await cluster()),
  viewers: async () => benchViewers((await cluster()).kubeconfig("explorer")),
  load: async () => benchLoad(await cluster()),
};

const wanted = process.argv.slice(2);
if (wanted.some((name) => !Object.hasOwn(PARTS, name))) {
  console.error(`The parts are: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}
console.log(
  `${cpus().length} × ${cpus()[0]?.model ?? ""}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}\n`,
);
console.log("| Work | Rolegraph | Baseline | Ratio | Target | |\n|---|---|---|---|---|---|");
for (const [name, part] of Object.entries(PARTS)) if (wanted.length === 0 || wanted.includes(name)) await part();
plane?.stop();
