/** Runs a command once for each Kubernetes release that has defaults, with that release as the control plane. */
import { spawnSync } from "node:child_process";
import { KUBERNETES_RELEASES } from "./test-tools.ts";

const [program = "", ...args] = process.argv.slice(2);
for (const release of KUBERNETES_RELEASES) {
  console.log(`\nKubernetes ${release}`);
  const { status } = spawnSync(program, args, {
    stdio: "inherit",
    env: { ...process.env, KUBERNETES_RELEASE: release },
  });
  if (status !== 0) process.exitCode = 1;
}
