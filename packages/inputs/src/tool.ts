/** Runs the user's own programs. Arguments go as an array, so no shell ever reads a path or a revision. */
import { spawnSync } from "node:child_process";
import { decodeText, formatMebibytes, LIMITS } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";

const TIMEOUT_MINUTES = 5;
const MESSAGE_CHARS = 2000;

/** A program ran, and could not do its work. */
export class ToolFailure extends UserError {}

interface Invocation {
  /** Completes "helm could not …". */
  readonly purpose: string;
  readonly hint: string;
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
}

/** The program's output, or undefined if it is not installed. Any other failure throws, with the program's own message. */
export function runIfInstalled(
  program: string,
  args: readonly string[],
  { purpose, hint, ...options }: Invocation,
): string | undefined {
  const limits = { timeout: TIMEOUT_MINUTES * 60_000, maxBuffer: LIMITS.fileBytes };
  const { error, status, signal, stdout, stderr } = spawnSync(program, args, { ...options, ...limits });
  const failure: NodeJS.ErrnoException | undefined = error;
  const code = failure?.code;
  if (code === "ENOENT") return undefined;
  if (!error && status === 0) return decodeText(stdout);
  const beyond = {
    ETIMEDOUT: `it took longer than the limit of ${TIMEOUT_MINUTES} minutes`,
    ENOBUFS: `it wrote more than the limit of ${formatMebibytes(LIMITS.fileBytes)}`,
  };
  const cause = error
    ? (new Map(Object.entries(beyond)).get(code ?? "") ?? error.message)
    : decodeText(stderr).replace(/\s+/g, " ").trim().slice(0, MESSAGE_CHARS) ||
      `it ended with ${signal ?? `status ${String(status)}`}`;
  throw new ToolFailure(`${program} could not ${purpose}: ${cause}`, hint);
}

export function run(program: string, args: readonly string[], invocation: Invocation): string {
  const output = runIfInstalled(program, args, invocation);
  if (output !== undefined) return output;
  throw new UserError(
    `${program} is needed to ${invocation.purpose}, and it is not on the PATH.`,
    `Install ${program}.`,
  );
}
