import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { demoPast } from "@rolegraph/demo";
import { readManifests } from "@rolegraph/manifests";
import { type ObjectRef, overlay } from "@rolegraph/rbac";
import type { State } from "@rolegraph/sources";
import { HistoryDatabase } from "./database.ts";
import { Recorder } from "./recorder.ts";

/** Records the demo's past in a folder that goes with the process. Undefined where SQLite is not installed. */
export async function recordDemoPast({ file }: State): Promise<string | undefined> {
  const folder = mkdtempSync(path.join(tmpdir(), "rolegraph-demo-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const database = await HistoryDatabase.open(folder, { create: true }).catch(() => undefined);
  if (!database) return undefined;
  const recorder = new Recorder(database);
  for (const { hoursAgo, lacks, extra, isAfterGap } of demoPast()) {
    const { roles, bindings } = file.snapshot;
    const wasThere = ({ name }: ObjectRef): boolean => !lacks.includes(name);
    const then = { ...file.snapshot, roles: roles.filter(wasThere), bindings: bindings.filter(wasThere) };
    const snapshot = overlay(then, readManifests([{ name: "incident.yaml", text: extra }]).objects);
    recorder.record(
      { context: "demo" },
      { ...file, snapshot },
      { now: Date.now() - hoursAgo * 3_600_000, isContinuous: !isAfterGap },
    );
  }
  database.close();
  return folder;
}
