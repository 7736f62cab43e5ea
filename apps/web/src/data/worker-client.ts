import { wrap, type Remote } from "comlink";
import { Failure } from "./failure.ts";
import type { Recipe } from "./recipe.ts";
import type { Tasks } from "./tasks.ts";
import type { WorkerApi } from "./worker.ts";
import EngineWorker from "./worker.ts?worker";

/** The states that the worker keeps. Each may be a whole cluster. */
const KEPT = 5;

interface Session {
  readonly worker: Worker;
  readonly api: Remote<WorkerApi>;
  /** In order of last use. */
  readonly defined: Set<Recipe>;
  readonly pending: Set<(reason: Failure) => void>;
}

const ids = new WeakMap<Recipe, number>();
let lastId = 0;
let session: Session | undefined;

/** The same for as long as the recipe is the same object. */
export function idOf(recipe: Recipe): number {
  if (!ids.has(recipe)) ids.set(recipe, ++lastId);
  return ids.get(recipe) ?? 0;
}

export function startWorker(): Pick<Session, "worker" | "api"> {
  const worker = new EngineWorker();
  return { worker, api: wrap<WorkerApi>(worker) };
}

function start(): Session {
  const { worker, api } = startWorker();
  worker.addEventListener("error", () =>
    stop(new Failure("The analysis could not run in this browser tab.", "Reload the page.")),
  );
  return { worker, api, defined: new Set(), pending: new Set() };
}

function stop(reason: Failure): void {
  session?.worker.terminate();
  for (const reject of session?.pending ?? []) reject(reason);
  session = undefined;
}

export function cancelWork(): void {
  stop(new Failure("The analysis was cancelled.", "Nothing that you typed is lost."));
}

function define(current: Session, recipe: Recipe): number {
  const { api, defined } = current;
  if (!defined.delete(recipe)) {
    const base = "base" in recipe && recipe.base ? define(current, recipe.base.recipe) : undefined;
    void api.define(idOf(recipe), { ...recipe, base } as Parameters<WorkerApi["define"]>[1]);
  }
  defined.add(recipe);
  for (const oldest of [...defined].slice(0, -KEPT)) {
    defined.delete(oldest);
    void api.forget(idOf(oldest));
  }
  return idOf(recipe);
}

type ArgsOf<Task extends keyof Tasks> = Parameters<Tasks[Task]> extends [unknown, ...infer Rest] ? Rest : never;

export function inWorker<Task extends keyof Tasks>(
  recipe: Recipe,
  task: Task,
  ...args: ArgsOf<Task>
): Promise<Awaited<ReturnType<Tasks[Task]>>> {
  const current = (session ??= start());
  return new Promise((resolve, reject) => {
    current.pending.add(reject);
    current.api.run(define(current, recipe), task, args).then((outcome) => {
      current.pending.delete(reject);
      if ("value" in outcome) resolve(outcome.value as Awaited<ReturnType<Tasks[Task]>>);
      else reject(new Failure(outcome.message, outcome.hint));
    }, reject);
  });
}
