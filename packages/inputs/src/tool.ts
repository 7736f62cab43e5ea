/** Runs the user's own programs. Arguments go as an array, so no shell ever reads a path or a revision. */
import { execFile, type ExecFileException, spawnSync } from "node:child_process";
import { decodeText, formatMebibytes, LIMITS } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";

const TIMEOUT_MINUTES = 5;
const MESSAGE_CHARS = 2000;

/** A program ran, and could not do its work. */
export class ToolFailure extends UserError {}

export class MissingTool extends UserError {}

export interface Invocation {
  /** Completes "helm could not …". */
  readonly purpose: string;
  readonly hint: string;
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
}

interface Ended {
  readonly error?: NodeJS.ErrnoException | ExecFileException | null;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  /** Set if the program failed. */
  readonly ending?: string;
}

/** A program may ignore any other signal. */
const BOUNDS = { timeout: TIMEOUT_MINUTES * 60_000, maxBuffer: LIMITS.fileBytes, killSignal: "SIGKILL" } as const;

function outputOf(program: string, { purpose, hint }: Invocation, { error, stdout, stderr, ending }: Ended): string {
  if (!error && ending === undefined) return decodeText(stdout);
  const code = error?.code;
  if (code === "ENOENT")
    throw new MissingTool(`${program} is needed to ${purpose}, and it is not on the PATH.`, `Install ${program}.`);
  const isTooLong = code === "ETIMEDOUT" || (error && "killed" in error && error.killed === true && code === null);
  const cause = isTooLong
    ? `it took longer than the limit of ${TIMEOUT_MINUTES} minutes`
    : code === "ENOBUFS" || code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER"
      ? `it wrote more than the limit of ${formatMebibytes(LIMITS.fileBytes)}`
      : typeof code === "string"
        ? (error?.message ?? code)
        : decodeText(stderr).replace(/\s+/g, " ").trim().slice(0, MESSAGE_CHARS) ||
          `it ended with ${ending ?? "an error"}`;
  throw new ToolFailure(`${program} could not ${purpose}: ${cause}`, hint);
}

/** The program's output. A failure throws, with the program's own message. */
export function run(program: string, args: readonly string[], invocation: Invocation): string {
  const { cwd, env, input } = invocation;
  const { status, signal, ...ended } = spawnSync(program, args, { cwd, env, input, ...BOUNDS });
  const ending = status === 0 ? undefined : (signal ?? `status ${String(status)}`);
  return outputOf(program, invocation, { ...ended, ending });
}

/** The same, while other work goes on. */
export async function start(
  program: string,
  args: readonly string[],
  invocation: Omit<Invocation, "input">,
): Promise<string> {
  const { cwd, env } = invocation;
  const ended = await new Promise<Ended>((resolve) => {
    const child = execFile(program, args, { cwd, env, encoding: "buffer", ...BOUNDS }, (error, stdout, stderr) =>
      resolve({ error, stdout, stderr, ending: error ? (error.signal ?? `status ${String(error.code)}`) : undefined }),
    );
    child.stdin?.end();
  });
  return outputOf(program, invocation, ended);
}
