import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = path.join(ROOT, "apps/cli/dist/rolegraph.js");
export const SCRATCH = mkdtempSync(path.join(tmpdir(), "rolegraph-test-"));
process.once("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** No test may reach the cluster of whoever runs it, or rest on their certificates, which also slow each start of Node. */
export const ENV = {
  ...process.env,
  NODE_EXTRA_CA_CERTS: undefined,
  KUBECONFIG: path.join(SCRATCH, "none"),
  KUBERNETES_SERVICE_HOST: "",
};

export function scratchFile(name, content) {
  const file = path.join(SCRATCH, name);
  writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return file;
}

/** Runs the built command. A string of arguments is split at spaces. */
export function rolegraph(args, { input, env, cwd = ROOT } = {}) {
  const list = typeof args === "string" ? args.split(" ") : args;
  const options = { input, env: { ...ENV, ...env }, encoding: "utf8", maxBuffer: 1 << 30, cwd };
  return spawnSync(process.execPath, [BIN, ...list], options);
}

export function rolegraphJson(args, options) {
  const { stdout, stderr } = rolegraph([...(typeof args === "string" ? args.split(" ") : args), "-o", "json"], options);
  if (stdout === "") throw new Error(stderr);
  return JSON.parse(stdout);
}

/** Starts the server on a free port. */
export async function serve(args, { env, bin = BIN } = {}) {
  const child = spawn(process.execPath, [bin, "--no-open", "--port", "0", ...args], { env: { ...ENV, ...env } });
  const exited = once(child, "exit");
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  for await (const line of createInterface(child.stdout)) {
    const url = /http:\S+/.exec(line)?.[0];
    if (url) return { url, pid: child.pid, log: () => log, stop: () => (child.kill(), exited) };
  }
  await exited;
  throw new Error(log);
}
