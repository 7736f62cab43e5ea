/** Callers take turns at a thread, and what they bring themselves has a budget, so that none can stall or exhaust a server. */
import { append, count, UserError } from "@rolegraph/rbac";

export interface Asker {
  /** A viewer or an address. Absent for the server's own work. */
  readonly caller?: string;
  readonly isWanted: () => boolean;
}

export interface Budget {
  readonly ms: number;
  /** In the place of `ms`, while another caller waits. */
  readonly turnMs: number;
  /** How long work goes on for a client that has left. Most work ends by then, which saves starting a thread. */
  readonly graceMs: number;
  readonly mebibytes: number;
}

export const BUDGET: Budget = { ms: 60_000, turnMs: 15_000, graceMs: 1000, mebibytes: 1024 };

const MAX_WAITING = 200;
const LOOK_EVERY_MS = 50;
const USE_COMMAND = "Ask about fewer checks or a smaller change, or use the command, which has no such limit.";

export function clientLeft(): UserError {
  return new UserError("The client left.", "Ask again.", "abandoned");
}

/** Each caller's jobs are done in order, and the callers in a circle. */
export class Turns<Job extends Asker> {
  private readonly byCaller = new Map<string | undefined, Job[]>();
  private last?: Job;

  /** Throws a UserError if the caller has too many waiting. */
  add(job: Job): void {
    const own = this.byCaller.get(job.caller) ?? [];
    if (own.length >= MAX_WAITING && own.filter(({ isWanted }) => isWanted()).length >= MAX_WAITING)
      throw new UserError(
        `This caller has the limit of ${count(MAX_WAITING, "slow question")} waiting.`,
        "Wait for their answers.",
        "rate-limited",
      );
    append(this.byCaller, job.caller, job);
  }

  next(): Job | undefined {
    // Whoever had the last turn goes behind those who came during it.
    const [{ byCaller }, caller] = [this, this.last?.caller];
    const again = byCaller.get(caller);
    if (again && byCaller.delete(caller)) byCaller.set(caller, again);
    const [jobs] = byCaller.values();
    this.last = jobs?.shift();
    if (jobs?.length === 0) byCaller.delete(this.last?.caller);
    return this.last;
  }

  /** Those that somebody still waits for. */
  wanted(): Job[] {
    return [...this.byCaller.values()].flat().filter(({ isWanted }) => isWanted());
  }
}

/** The result of a thread's work. If this throws, the thread must be ended. */
export async function withinBudget<Result>(
  work: Promise<Result>,
  budget: Budget,
  { caller, isWanted }: Asker,
  waiting: () => readonly Asker[],
): Promise<Result> {
  const started = Date.now();
  const tooLong = (ms: number, when: string): UserError =>
    new UserError(
      `This question took longer than the server's limit of ${count(ms / 1000, "second")}${when}.`,
      USE_COMMAND,
      "too-large",
    );
  const causeToStop = (spent: number): UserError | undefined => {
    if (spent > budget.graceMs && !isWanted()) return clientLeft();
    if (spent > budget.ms) return tooLong(budget.ms, "");
    const isOver = spent > budget.turnMs && waiting().some((other) => other.caller !== caller);
    return isOver ? tooLong(budget.turnMs, " while others wait") : undefined;
  };
  let timer: NodeJS.Timeout | undefined;
  const stopped = new Promise<never>((_, reject) => {
    timer = setInterval(() => {
      const cause = causeToStop(Date.now() - started);
      if (cause) reject(cause);
    }, LOOK_EVERY_MS);
  });
  try {
    return await Promise.race([work, stopped]);
  } catch (error) {
    if (!(error instanceof Error && "code" in error && error.code === "ERR_WORKER_OUT_OF_MEMORY")) throw error;
    throw new UserError(
      `This question needs more than the server's limit of ${budget.mebibytes} MiB.`,
      USE_COMMAND,
      "too-large",
    );
  } finally {
    clearInterval(timer);
  }
}
