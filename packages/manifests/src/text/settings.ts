/** Reads a file of settings, such as a policy file, which is one YAML or JSON document and nothing else. */
import { LIMITS, nestsTooDeeply } from "../limits.ts";
import { normalize } from "./decode.ts";
import type { Document, TextProblem } from "./document.ts";
import { FENCE, repairTypography } from "./segments.ts";
import { parseYaml } from "./yaml.ts";

/** An empty text gives neither a document nor a problem. */
export function readSettings(text: string): { document?: Document; problems: TextProblem[] } {
  const lines = repairTypography(normalize(text)).split("\n");
  const parsed = parseYaml(
    lines.map((line) => (FENCE.test(line) ? "" : line)),
    1,
  );
  if ("failure" in parsed)
    return { problems: [{ ...parsed.failure, message: `This is not valid YAML: ${parsed.failure.message}.` }] };
  const [document, second] = parsed.documents.filter(({ value }) => value !== null && value !== undefined);
  const fail = (message: string, line: number): TextProblem => ({ code: "syntax", severity: "error", message, line });
  if (second)
    return {
      problems: [
        fail("A second document starts here, and the file takes one. Remove the --- above.", second.place.line),
      ],
    };
  if (document && nestsTooDeeply(document.value))
    return { problems: [fail(`This nests deeper than the limit of ${LIMITS.nesting} levels.`, document.place.line)] };
  const repeated = document?.remarks.filter(({ code }) => code === "repeated-key") ?? [];
  return {
    document,
    problems: repeated.map(({ line }) =>
      fail("This key is repeated, which would hide its first value. Join the two.", line),
    ),
  };
}
