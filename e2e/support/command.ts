import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = path.join(ROOT, "apps/cli/dist/rolegraph.js");
export const SCRATCH = mkdtempSync(path.join(tmpdir(), "rolegraph-test-"));
process.once("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** No test may reach the cluster or the configuration of whoever runs it, or rest on their certificates, which also slow each start of Node. */
const SAFE = {
  NODE_EXTRA_CA_CERTS: undefined,
  KUBECONFIG: path.join(SCRATCH, "none"),
  KUBERNETES_SERVICE_HOST: "",
  XDG_CONFIG_HOME: path.join(SCRATCH, "config"),
  XDG_CACHE_HOME: path.join(SCRATCH, "cache"),
  ROLEGRAPH_TOKEN: undefined,
};
export const ENV = { ...process.env, ...SAFE };

export function scratchFile(name, content) {
  const file = path.join(SCRATCH, name);
  writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return file;
}

/** Keeps a byte order mark, which `text` of node:stream/consumers would drop. */
const textOf = async (stream) => (await buffer(stream)).toString();
const listOf = (args) => (typeof args === "string" ? args.split(" ") : args);

/** Runs the built command as a process, for tests whose subject is the process. A string of arguments is split at spaces. */
export async function spawnRolegraph(args, { input, env, cwd = ROOT } = {}) {
  const child = spawn(process.execPath, [BIN, ...listOf(args)], { env: { ...ENV, ...env }, cwd });
  // A command may end without reading its input.
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([
    textOf(child.stdout),
    textOf(child.stderr),
    once(child, "close"),
  ]);
  return { status, stdout, stderr };
}

/** Undefined removes a variable. Gives the earlier values. */
function setEnv(values) {
  const earlier = Object.fromEntries(Object.keys(values).map((name) => [name, process.env[name]]));
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  return earlier;
}

async function runHere(args, { input = "", env, cwd = ROOT } = {}) {
  const { run } = createRequire(BIN)("./main.js");
  const [stdin, stdout, stderr] = [new PassThrough().end(input), new PassThrough(), new PassThrough()];
  const texts = [stdout, stderr].map(textOf);
  const [earlierCwd, earlierEnv] = [process.cwd(), setEnv({ ...SAFE, ...env })];
  try {
    process.chdir(cwd);
    const status = await run(listOf(args), { stdin, stdout, stderr });
    for (const stream of [stdout, stderr]) stream.end();
    return { status, stdout: await texts[0], stderr: await texts[1] };
  } finally {
    process.chdir(earlierCwd);
    setEnv(earlierEnv);
  }
}

let lastCall = Promise.resolve();

/**
 * Runs the built command in this process, and gives its `status`, `stdout` and `stderr`. Calls wait for each other,
 * since a process has one environment and one working folder.
 */
export function rolegraph(args, options) {
  const call = lastCall.then(() => runHere(args, options));
  lastCall = call.catch(() => {});
  return call;
}

export async function rolegraphJson(args, options) {
  const { stdout, stderr } = await rolegraph([...listOf(args), "-o", "json"], options);
  if (stdout === "") throw new Error(stderr);
  return JSON.parse(stdout);
}

/** Maps with one call at a time. */
export async function inTurn(items, work) {
  const results = [];
  for (const item of items) results.push(await work(item));
  return results;
}

/** Starts the server on a free port. It asks for no token unless it is given one or is `guarded`, as a user's is. */
export async function serve(args, { env, bin = BIN, guarded = false } = {}) {
  const flags = guarded || env?.ROLEGRAPH_TOKEN || args.includes("--token-file") ? [] : ["--no-token"];
  const child = spawn(process.execPath, [bin, "--no-open", "--port", "0", ...flags, ...args], {
    env: { ...ENV, ...env },
  });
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
