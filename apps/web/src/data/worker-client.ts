import type { Question } from "@rolegraph/questions";
import { getOrCreate, UserError } from "@rolegraph/rbac";
import type { Source } from "@rolegraph/sources";
import { proxy, wrap, type Remote } from "comlink";
import { cancellation } from "./cancel.ts";
import { sizeOf } from "./file-draft.ts";
import { auditProgress } from "./progress.ts";
import { keepReceipts } from "./receipts.ts";
import { session as signIn } from "./sign-in-state.ts";
import { keepErrorDetails } from "./worker-errors.ts";
import type { SourceId, WorkerApi } from "./worker.ts";
import EngineWorker from "./worker.ts?worker";

/** The states that a worker keeps. Each may be a whole cluster. */
const KEPT = 6;
const LARGE_CHARS = 3_000_000;

type Lane = Question["cost"];

interface Session {
  readonly worker: Worker;
  readonly api: Remote<WorkerApi>;
  /** In order of last use. */
  readonly defined: Set<Source>;
  readonly pending: Set<(reason: UserError) => void>;
}

const ids = new WeakMap<object, number>();
let lastId = 0;
const sessions = new Map<Lane, Session>();

keepErrorDetails();
signIn.subscribe(() => sessions.forEach(({ api }) => void api.setSession(signIn.get())));

/** For a source or an audit log. The same for as long as it is the same object. */
export function idOf(value: object): number {
  if (!ids.has(value)) ids.set(value, ++lastId);
  return ids.get(value) ?? 0;
}

/** The receipts for what it reads are the page's, unless a `holder` is named. */
export function startWorker(holder?: object): Pick<Session, "worker" | "api"> {
  const worker = new EngineWorker();
  const api = wrap<WorkerApi>(worker);
  void api.setSession(signIn.get());
  void api.passReceiptsTo(proxy((header: string) => keepReceipts(header, holder)));
  return { worker, api };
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
export function isLarge(source: Source): boolean {
  if ("url" in source || ("data" in source && (source.data?.length ?? 0) > LARGE_CHARS / 10)) return true;
  if ("input" in source && source.input && "files" in source.input && sizeOf(source.input.files) > LARGE_CHARS)
    return true;
  return "base" in source && isLarge(source.base);
}

/** A base is defined by itself, so that an edit over it neither sends nor reads it again. The defaults cost neither. */
function define(session: Session, source: Source): SourceId {
  const { api, defined } = session;
  const id = idOf(source) as SourceId;
  if (!defined.delete(source)) {
    if ("base" in source && source.base.kind !== "defaults" && source.base.kind !== "nothing")
      void api.define(id, { ...source, base: { kind: "nothing" } }, define(session, source.base));
    else void api.define(id, source);
  }
  defined.add(source);
  for (const oldest of [...defined].slice(0, -KEPT)) {
    defined.delete(oldest);
    void api.forget(idOf(oldest) as SourceId);
  }
  return id;
}

/**
 * Calls the worker's functions. `id` makes a source known there. Rejects when the user cancels.
 *
 * @example inWorker((api, id) => api.draftOf(id(source)))
 */
export function inWorker<Result>(
  call: (api: Session["api"], id: (source: Source) => SourceId) => Promise<Result>,
  lane: Lane = "quick",
): Promise<Result> {
  const session = getOrCreate(sessions, lane, () => start(lane));
  return new Promise((resolve, reject) => {
    session.pending.add(reject);
    call(session.api, (source) => define(session, source))
      .finally(() => {
        session.pending.delete(reject);
        if (session.pending.size === 0) auditProgress.set(undefined);
      })
      .then(resolve, reject);
  });
}
