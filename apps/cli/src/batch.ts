import type { Readable } from "node:stream";
import { unreadable } from "@rolegraph/inputs";
import { readSubjectAccessReview, REVIEW_SHAPE, streamDecoder } from "@rolegraph/manifests";
import { count, hidingGaps, UserError } from "@rolegraph/rbac";
import { toJson } from "@rolegraph/reports";
import { inputGaps, type State, verdictIn } from "@rolegraph/sources";
import type { Result } from "./command.ts";
import { Run } from "./run.ts";

const MAX_LINE_CHARS = 1_000_000;

/** The lines of a stream, in the groups in which they arrive. */
async function* linesOf(stream: Readable, name: string): AsyncGenerator<string[]> {
  const decode = streamDecoder();
  let rest = "";
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      const lines = (rest + decode(chunk)).split("\n");
      rest = lines.pop() ?? "";
      yield lines;
      if (rest.length > MAX_LINE_CHARS)
        throw new UserError(
          `A line of ${name} is longer than the limit of ${count(MAX_LINE_CHARS, "character")}.`,
          REVIEW_SHAPE,
        );
    }
  } catch (error) {
    throw unreadable(name, error);
  }
  yield [rest];
}

/** Answers each line that is not blank as soon as it arrives. `allowed` is null where there is no answer. */
export async function answerBatch(run: Run, state: State, file: string): Promise<Result> {
  const name = file === "-" ? "stdin" : file;
  let [isUnknown, isInvalid, number] = [false, false, 0];
  const answer = (line: string): string => {
    number++;
    if (line.trim() === "") return "";
    try {
      const { identity, request } = readSubjectAccessReview(line);
      const verdict = verdictIn(state, identity, request);
      if (verdict !== "unknown") return `{"allowed":${String(verdict === "yes")}}\n`;
      isUnknown = true;
      return `{"allowed":null,"error":"unknown: not everything could be read"}\n`;
    } catch (error) {
      const cause = error instanceof UserError ? error.message : "it is not valid JSON";
      run.warn([`${name}:${number}: error: ${cause}. ${REVIEW_SHAPE}`]);
      isInvalid = true;
      return `${toJson({ allowed: null, error: cause })}\n`;
    }
  };
  for await (const lines of linesOf(run.files.stream(file), name)) {
    await run.terminal.write(lines.map(answer).join(""));
    if (!run.terminal.hasReader) break;
  }
  const unread = isUnknown ? [...hidingGaps(state.policy.snapshot.gaps), ...inputGaps(state)] : [];
  return { answer: { partial: isUnknown, unread }, verdict: isInvalid ? "unknown" : undefined };
}
