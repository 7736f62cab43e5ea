/**
 * Starting a control plane takes seconds of processor time, so test files take turns on a few. The idle ones are files in
 * a folder, each holding a handle. This module is also Vitest's global setup, which makes the folder and ends them.
 */
import { mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { ControlPlane } from "../../scripts/control-plane.ts";

const inPool = (name = "") => path.join(process.env.ROLEGRAPH_TEST_PLANES, name);

/** Only one process can rename a file, so no two get the same control plane. */
export function takeIdlePlane() {
  for (const name of readdirSync(inPool()).filter((each) => each.endsWith(".idle"))) {
    const taken = inPool(`${name}.${process.pid}`);
    try {
      renameSync(inPool(name), taken);
    } catch (error) {
      if (error.code === "ENOENT") continue;
      throw error;
    }
    return new ControlPlane(JSON.parse(readFileSync(taken, "utf8")));
  }
  return undefined;
}

export function putIdlePlane(plane) {
  const file = inPool(String(plane.port));
  writeFileSync(file, JSON.stringify(plane.handOver()));
  renameSync(file, `${file}.idle`);
}

/** Vitest calls this for each project, and they all share the first one's folder. */
export default function setUpPool() {
  if (process.env.ROLEGRAPH_TEST_PLANES) return undefined;
  process.env.ROLEGRAPH_TEST_PLANES = mkdtempSync(path.join(tmpdir(), "rolegraph-planes-"));
  return () => {
    for (let plane = takeIdlePlane(); plane; plane = takeIdlePlane()) plane.stop();
    rmSync(inPool(), { recursive: true });
    delete process.env.ROLEGRAPH_TEST_PLANES;
  };
}
