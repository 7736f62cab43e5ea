/** Runs a line of the manual or of --help as a shell would, with the built command in this process, which is far quicker. */
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { PassThrough, Writable } from "node:stream";

type Main = { run(args: readonly string[], streams: object): Promise<number> };

export interface Ran {
  readonly status: number;
  /** Standard error and standard output, in the order in which a terminal shows them. */
  readonly output: string;
}

const GIT_USER = { NAME: "Example", EMAIL: "example@example.com" };
const ENV = {
  ...process.env,
  GIT_CONFIG_GLOBAL: "/dev/null",
  ...Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) =>
      Object.entries(GIT_USER).map(([key, value]) => [`GIT_${role}_${key}`, value]),
    ),
  ),
};

function inBash(script: string, cwd: string, input = ""): Ran {
  const { status, stdout } = spawnSync("bash", ["-c", `exec 2>&1; ${script}`], {
    cwd,
    input,
    env: ENV,
    encoding: "utf8",
  });
  return { status: status ?? 2, output: stdout };
}

/** The line must end by itself, so it cannot be `serve` or `mcp`. The status of a pipe is that of rolegraph. */
export async function runLine(line: string, cwd: string): Promise<Ran> {
  const [, words, rest = ""] = /^rolegraph (.*?)( [|>] .*)?$/s.exec(line) ?? [];
  if (words === undefined) return inBash(line, cwd);
  const args = inBash(`printf '%s\\0' ${words}`, cwd).output.split("\0").slice(0, -1);
  const written: { isError: boolean; text: string }[] = [];
  const streamOf = (isError: boolean): Writable =>
    new Writable({
      write(chunk: Buffer, _encoding, done): void {
        written.push({ isError, text: chunk.toString() });
        done();
      },
    });
  const [main, earlier] = [createRequire(import.meta.url)("../../apps/cli/dist/main.js") as Main, process.cwd()];
  process.chdir(cwd);
  const status = await main
    .run(args, { stdin: new PassThrough().end(), stdout: streamOf(false), stderr: streamOf(true) })
    .finally(() => process.chdir(earlier));
  const textOf = (parts: typeof written): string => parts.map(({ text }) => text).join("");
  if (rest === "") return { status, output: textOf(written) };
  const piped = inBash(`cat${rest}`, cwd, textOf(written.filter(({ isError }) => !isError)));
  return { status, output: textOf(written.filter(({ isError }) => isError)) + piped.output };
}
