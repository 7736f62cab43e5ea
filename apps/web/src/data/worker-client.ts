import type { QuestionName } from "@rolegraph/questions";
import { costOf } from "@rolegraph/questions/cost";
import { getOrCreate, UserError } from "@rolegraph/rbac";
import { proxy, wrap, type Remote } from "comlink";
import { cancellation } from "./cancel.ts";
import { sizeOf } from "./file-draft.ts";
import { auditProgress } from "./progress.ts";
import { QUESTION_TRAITS } from "./question-traits.ts";
import type { SourceRecipe } from "./recipe.ts";
import type { Tasks } from "./tasks.ts";
import type { WorkerApi } from "./worker.ts";
import EngineWorker from "./worker.ts?worker";

/** The states that a worker keeps. Each may be a whole cluster. */
const KEPT = 6;
const LARGE_CHARS = 3_000_000;

type Lane = "quick" | "slow";

interface Session {
  readonly worker: Worker;
  readonly api: Remote<WorkerApi>;
  /** In order of last use. */
  readonly defined: Set<SourceRecipe>;
  readonly pending: Set<(reason: UserError) => void>;
}

const ids = new WeakMap<SourceRecipe, number>();
let lastId = 0;
const sessions = new Map<Lane, Session>();

/** The same for as long as the recipe is the same object. */
export function idOf(recipe: SourceRecipe): number {
  if (!ids.has(recipe)) ids.set(recipe, ++lastId);
  return ids.get(recipe) ?? 0;
}

export function startWorker(): Pick<Session, "worker" | "api"> {
  const worker = new EngineWorker();
  return { worker, api: wrap<WorkerApi>(worker) };
}

function start(lane: Lane): Session {
  const session: Session = { ...startWorker(), defined: new Set(), pending: new Set() };
  void session.api.onProgress(proxy((progress) => session.pending.size > 0 && auditProgress.set(progress)));
  const stop = (reason: UserError): void => {
    auditProgress.set(undefined);
    session.worker.terminate();
    for (const reject of session.pending) reject(reason);
    if (sessions.get(lane) === session) sessions.delete(lane);
  };
  session.worker.addEventListener("error", () =>
    stop(new UserError("The analysis could not run in this browser tab.", "Reload the page.")),
  );
  const signal = cancellation();
  signal.addEventListener("abort", () => stop(signal.reason as UserError));
  return session;
}

/** A second worker reads the source again, which pays only where an audit takes long. */
function isLarge(recipe: SourceRecipe): boolean {
  if ("url" in recipe || ("data" in recipe && recipe.data.length > LARGE_CHARS / 10)) return true;
  if ("files" in recipe && sizeOf(recipe.files) > LARGE_CHARS) return true;
  return "base" in recipe && recipe.base !== undefined && isLarge(recipe.base.recipe);
}

function define(current: Session, recipe: SourceRecipe): number {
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
  recipe: SourceRecipe,
  task: Task,
  ...args: ArgsOf<Task>
): Promise<Awaited<ReturnType<Tasks[Task]>>> {
  const lane =
    task === "ask" && isLarge(recipe) ? costOf(QUESTION_TRAITS[args[0] as QuestionName], args[1] as object) : "quick";
  const current = getOrCreate(sessions, lane, () => start(lane));
  return new Promise((resolve, reject) => {
    current.pending.add(reject);
    current.api.run(define(current, recipe), task, args).then((outcome) => {
      current.pending.delete(reject);
      if (current.pending.size === 0) auditProgress.set(undefined);
      if ("value" in outcome) resolve(outcome.value as Awaited<ReturnType<Tasks[Task]>>);
      else reject(new UserError(outcome.message, outcome.hint, outcome.kind));
    }, reject);
  });
}
