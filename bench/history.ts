/** The history of the big cluster, as a server that watches it would write it. */
import { statSync } from "node:fs";
import path from "node:path";
import { formatTime } from "@rolegraph/audit";
import { loadDefaults } from "@rolegraph/defaults";
import { HistoryDatabase, Recorder, stateAt } from "@rolegraph/history";
import { readLiveObject, snapshotOf, writeSnapshotFile } from "@rolegraph/manifests";
import {
  type Binding,
  count,
  overlay,
  plainRulesOf,
  Policy,
  RBAC_GROUP,
  type Role,
  type Snapshot,
} from "@rolegraph/rbac";
import { generate, numbers } from "./generate.ts";
import { race, report, rolegraph, save } from "./measure.ts";

const CHANGES = 10_000;

export async function benchHistory(): Promise<void> {
  const folder = path.dirname(save("history.db", ""));
  const live = generate(5000).flatMap((object) =>
    readLiveObject(object.apiVersion === "v1" ? "" : RBAC_GROUP, object.kind, { ...object }),
  );
  const objects = overlay(await loadDefaults(), snapshotOf(live));
  const settled = new Policy({ ...objects, roles: objects.roles.map((role) => ({ ...role, stored: undefined })) });
  const roles = objects.roles.map((role): Role =>
    role.selectors ? { ...role, stored: "live", rules: plainRulesOf(settled, settled.role(role.name) ?? role) } : role,
  );
  let snapshot: Snapshot = { ...objects, roles, fromCluster: true };
  const database = await HistoryDatabase.open(folder, { create: true });
  const [recorder, next] = [new Recorder(database), numbers()];
  const record = (): number => recorder.record({ context: "big" }, { snapshot }, { isContinuous: true }).time;
  let middle = record();
  const started = performance.now();
  for (let change = 1; change <= CHANGES; change++) {
    // One change in twenty is to a feeder of edit, which makes the controller rewrite edit and admin.
    if (change % 20 === 0) {
      const rule = { apiGroups: ["churn.test"], resources: [`r${change}`], verbs: ["get"] };
      const changed = (role: Role): Role =>
        ["operator-0-edit", "edit", "admin"].includes(role.name)
          ? { ...role, rules: [...role.rules.filter(({ apiGroups }) => apiGroups?.[0] !== "churn.test"), rule] }
          : role;
      snapshot = { ...snapshot, roles: snapshot.roles.map(changed) };
    } else {
      const at = 100 + next(snapshot.bindings.length - 100);
      snapshot = {
        ...snapshot,
        bindings: snapshot.bindings.with(at, {
          ...(snapshot.bindings[at] as Binding),
          subjects: [{ kind: "User", name: `visitor-${change}` }],
        }),
      };
    }
    const time = record();
    if (change === CHANGES / 2) middle = time;
  }
  const each = (performance.now() - started) / CHANGES;
  const bytes = (): number => statSync(database.file).size;
  const [json, size] = [save("then.json", writeSnapshotFile(stateAt(database, "big", middle).file)), bytes()];
  report(`The history after ${count(CHANGES, "change")}`, size / 2 ** 20, "MiB", {
    baseline: statSync(json).size / 2 ** 20,
    of: "one JSON snapshot",
    atMost: 3,
  });
  report("Recording one change", each, "ms");
  for (let round = 0; round < 500; round++) recorder.record({ context: "big" }, { snapshot });
  report("Recording an unchanged state adds", (bytes() - size) / 500, "bytes");
  database.close();
  const question = "who-can get secrets -n tenant-7";
  const { past, file, lately } = await race({
    past: rolegraph(`${question} --at ${formatTime(middle)} --data-dir ${folder}`),
    file: rolegraph(`${question} -f ${json}`),
    lately: rolegraph(
      `history --since ${formatTime(middle + 1)} --until ${formatTime(middle + 100 * each)} --data-dir ${folder}`,
    ),
  });
  report("`who-can --at`", past.ms, "ms", { baseline: file.ms, of: "the same on that snapshot", atMost: 1.5 });
  report("`history` of about a hundred changes", lately.ms, "ms", {
    baseline: past.ms,
    of: "`who-can --at`",
    atMost: 2,
  });
}
