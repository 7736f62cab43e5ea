/** Installs and builds what is missing. It runs before anything is installed, so it is plain JavaScript. */
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const STAMP = `${ROOT}node_modules/.rolegraph-lock`;

/**
 * @param {string} command
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 */
function run(command, args, env) {
  const { status } = spawnSync(command, args, {
    cwd: ROOT,
    stdio: "inherit",
    env,
    shell: process.platform === "win32",
  });
  if (status !== 0) process.exit(status ?? 1);
}

// A global install from git hands its own settings down, and they would send the tools to the global folder.
const env = {
  ...process.env,
  npm_config_global: "false",
  npm_config_location: "project",
  npm_config_prefix: undefined,
  npm_config_dry_run: "false",
  TURBO_TELEMETRY_DISABLED: "1",
  TURBO_NO_UPDATE_NOTIFIER: "1",
};
const lock = createHash("sha256")
  .update(readFileSync(`${ROOT}package-lock.json`))
  .digest("hex");
const justInstalled = process.env.npm_lifecycle_event === "prepare" && existsSync(`${ROOT}node_modules/turbo`);
if (!justInstalled && !(existsSync(STAMP) && readFileSync(STAMP, "utf8") === lock)) {
  // With scripts it would call this file again.
  run("npm", ["ci", "--include=dev", "--ignore-scripts", "--loglevel=error"], env);
}
writeFileSync(STAMP, lock);
if (!process.argv.includes("--no-build"))
  run("npm", ["exec", "--", "turbo", "run", "build", "--output-logs=errors-only"], env);
