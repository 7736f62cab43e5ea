import { dig, isRecord } from "@rolegraph/manifests";
import { hidingGaps, UserError, type Identity, type Request } from "@rolegraph/rbac";
import { inputGaps, verdictIn, type State } from "@rolegraph/sources";
import { EXIT } from "../failure.ts";
import { readFiles } from "../files.ts";
import { conclude } from "../output/problems.ts";
import { toJson, warn, write } from "../output/terminal.ts";

const SHAPE = 'Each line is the spec of a SubjectAccessReview: {"user":…,"groups":[…],"resourceAttributes":{…}}';

function text(value: unknown, field: string): string {
  const found = dig(value, field) ?? "";
  if (typeof found === "string") return found;
  throw new UserError(`${field} must be a string`, SHAPE);
}

/** Nothing is added or resolved: no implicit group, no short name, and a namespace counts wherever it is given. */
function readSpec(line: string): { identity: Identity; request: Request } {
  const parsed: unknown = JSON.parse(line);
  const spec = dig(parsed, "spec") ?? parsed;
  const [user, groups] = [text(spec, "user"), dig(spec, "groups") ?? []];
  if (!Array.isArray(groups) || !groups.every((group) => typeof group === "string"))
    throw new UserError("groups must be a list of strings", SHAPE);
  if (user === "" && groups.length === 0) throw new UserError("it names neither a user nor a group", SHAPE);
  const [resource, url] = [dig(spec, "resourceAttributes"), dig(spec, "nonResourceAttributes")];
  if (isRecord(resource) === isRecord(url))
    throw new UserError("it needs either resourceAttributes or nonResourceAttributes", SHAPE);
  const request = isRecord(url)
    ? { verb: text(url, "verb"), path: text(url, "path") }
    : {
        verb: text(resource, "verb"),
        group: text(resource, "group"),
        resource: text(resource, "resource"),
        subresource: text(resource, "subresource"),
        name: text(resource, "name"),
        namespace: text(resource, "namespace"),
      };
  return { identity: { user, groups }, request };
}

/** Writes a line for each line that is not blank. `allowed` is null where there is no answer. */
export async function answerBatch(state: State, path: string): Promise<void> {
  let [isUnknown, isInvalid] = [false, false];
  for (const file of await readFiles([path])) {
    const answers = file.text.split("\n").map((line, index) => {
      if (line.trim() === "") return "";
      try {
        const { identity, request } = readSpec(line);
        const verdict = verdictIn(state, identity, request);
        if (verdict !== "unknown") return `{"allowed":${String(verdict === "yes")}}\n`;
        isUnknown = true;
        return `{"allowed":null,"error":"unknown: not everything could be read"}\n`;
      } catch (error) {
        const cause = error instanceof UserError ? error.message : "it is not valid JSON";
        warn([`${file.name}:${index + 1}: error: ${cause}. ${SHAPE}`]);
        isInvalid = true;
        return `${toJson({ allowed: null, error: cause })}\n`;
      }
    });
    await write(answers.join(""));
  }
  const unread = isUnknown ? [...hidingGaps(state.policy.snapshot.gaps), ...inputGaps(state)] : [];
  conclude({ partial: isUnknown, unread }, isInvalid ? EXIT.unanswered : undefined);
}
