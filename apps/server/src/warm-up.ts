/** Builds a state's indexes while nobody waits for them, so that the first click on a large cluster is as quick as the next. */
import { setTimeout as sleep } from "node:timers/promises";
import { ask, type State } from "@rolegraph/questions";
import { identityOf } from "@rolegraph/rbac";

/** A state that is replaced sooner than this is not worth the work. */
const QUIET_MS = 1000;
/** Between steps, waiting requests are answered. */
const PAUSE_MS = 20;

/** Most namespaces bind edit, and all who hold the same roles share one matrix. */
function editorIn({ policy }: State): { who: { user?: string; group: string[] }; namespace?: string } {
  const edit = policy.role("edit");
  const [binding] = edit ? policy.bindingsTo(edit) : [];
  const { user, groups } = identityOf(binding?.subjects[0] ?? { kind: "User", name: "anyone" });
  return { who: { user, group: [...groups] }, namespace: binding?.namespace };
}

const STEPS: readonly ((state: State) => unknown)[] = [
  (state) => ask(state, "role-list", { limit: 1 }),
  (state) => state.policy.role("admin") && ask(state, "aggregation", { role: "admin" }),
  (state) => ask(state, "subjects", { limit: 1 }),
  (state) => ask(state, "subject", editorIn(state).who),
  (state) => ask(state, "access", { ...editorIn(state).who, namespace: editorIn(state).namespace, limit: 150 }),
  (state) => ask(state, "who-can", { verb: "get", resource: "pods", anywhere: true, limit: 1, bindings: 1 }),
  (state) => ask(state, "complete", { field: "namespace", limit: 1 }),
  (state) => ask(state, "search", { limit: 1 }),
];

export async function warmUp(latest: () => State): Promise<void> {
  const state = latest();
  for (const [index, step] of STEPS.entries()) {
    await sleep(index === 0 ? QUIET_MS : PAUSE_MS, undefined, { ref: false });
    if (latest() !== state) return;
    step(state);
  }
}
