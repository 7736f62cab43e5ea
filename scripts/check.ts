/** All checks of `npm test`. Every one runs, so that one failure does not hide the next. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { forgetTimes, printTimes, reportTimes } from "./test-times.ts";
import {
  ensureChromium,
  ensureControlPlane,
  ensureFirefox,
  ensureFlux,
  ensureOpenTofu,
  ensureRenderers,
  ensureSignInProxy,
} from "./test-tools.ts";

const failed: string[] = [];
const stepTimes = new Map<string, number>();
forgetTimes();

async function run(command: string, env = process.env): Promise<void> {
  console.log(`\n> ${command}`);
  const start = performance.now();
  const [status] = (await once(spawn(command, { shell: true, stdio: "inherit", env }), "exit")) as [number | null];
  stepTimes.set(command, (performance.now() - start) / 1000);
  if (status !== 0) failed.push(command);
}

// These need none of the programs, so they work while those are installed.
const [built, typesChecked] = ["node scripts/bootstrap.mjs", "npm run --silent typecheck"].map((command) =>
  run(command),
);
const hasControlPlane = ensureControlPlane() !== undefined;
const hasRenderers = [ensureRenderers(), ensureFlux(), ensureOpenTofu()].every(Boolean);
const hasProxy = ensureSignInProxy() !== undefined;
const chromium = await ensureChromium();
const hasFirefox = ensureFirefox() !== undefined;
// No test rests on the machine's certificates, and reading them slows each start of Node.
const env = { ...process.env, CHROMIUM_PATH: chromium, NODE_EXTRA_CA_CERTS: undefined };

const FOLDERS = [
  "packages/",
  "apps/",
  "e2e/command/",
  ...(hasControlPlane ? ["e2e/cluster/"] : []),
  ...(hasFirefox ? ["e2e/firefox/"] : []),
  ...(hasRenderers && hasControlPlane ? ["e2e/render/"] : []),
];

const TIMED = "./scripts/test-times.ts";
const VITEST = `vitest run --reporter default --reporter ${TIMED} ${FOLDERS.join(" ")}`;
const SKIPPED = !hasControlPlane ? " --grep-invert @cluster" : hasProxy ? "" : " --grep-invert @sign-in";
const PLAYWRIGHT = chromium ? [`playwright test --reporter list,${TIMED}${SKIPPED}`] : [];
const leftOut = [
  ...(hasControlPlane
    ? []
    : ["all tests against a real control plane. Install micromamba, mamba or conda, or set KUBEBUILDER_ASSETS."]),
  ...(hasRenderers ? [] : ["the tests with helm, kustomize, flux and OpenTofu. Install micromamba, mamba or conda."]),
  ...(hasProxy ? [] : ["the sign-in through a proxy. Install oauth2-proxy, or micromamba."]),
  ...(chromium ? [] : ["all browser tests. Install Chromium, or set CHROMIUM_PATH."]),
  ...(hasFirefox ? [] : ["the journeys in Firefox. Install Firefox, or set FIREFOX_PATH."]),
];

// Two lanes take the commands from one queue, the longest first.
// Lint reads the library's built types, so it too waits for the build.
const queue = [
  VITEST,
  ...PLAYWRIGHT,
  "npm run --silent lint",
  "oxfmt --check",
  "knip",
  "tsx scripts/generate-docs.ts --check",
].values();
async function lane(): Promise<void> {
  for (const command of queue) await run(command, env);
}
await built;
await Promise.all([lane(), lane(), typesChecked]);

printTimes("The steps, some of which ran side by side", stepTimes);
reportTimes(15);

const bar = "!".repeat(100);
for (const what of leftOut) console.error(`\n${bar}\nLEFT OUT: ${what}\n${bar}`);
for (const command of failed) console.error(`FAILED: ${command}`);
if (failed.length > 0 || (leftOut.length > 0 && process.env.CI === "true")) process.exitCode = 1;
