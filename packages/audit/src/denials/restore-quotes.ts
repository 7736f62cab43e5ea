/** Some log pipelines drop every quote, and may leave the backslashes that escaped them. This puts the quotes back. */

/** A word where a quoted one should be. An ampersand would be the start of a quote in HTML. */
const word = (characters: string): string => String.raw`\\*(${characters})\\*`;
const USER = word(String.raw`[^\s"'\\&][^"'\\&\n]{0,300}?`);
const OBJECT = String.raw`(?:\b([a-z][\w.]{0,200}) ${word(String.raw`[^\s"'\\&]{1,300}`)} is forbidden: )?`;
const SCOPE = String.raw`(?:in the namespace ${word("[a-z0-9-]{0,62}[a-z0-9]")}|at the cluster scope)`;

const REQUEST = new RegExp(
  String.raw`${OBJECT}User ${USER} cannot ([\w:-]+) resource ${word(String.raw`[\w/*.-]+`)} in API group +(?:${word("[a-z0-9.*-]*")} +)??${SCOPE}`,
  "g",
);
const PATH = new RegExp(String.raw`User ${USER} cannot (\w+) path ${word(String.raw`/[\w./*-]*`)}`, "g");
const ESCALATION = new RegExp(
  String.raw`${OBJECT}user ${USER} \(groups=\[([^\]"'&]{0,5000})\]\)(?= is attempting)`,
  "g",
);
const RULE_FIELD = /(APIGroups|Resources|ResourceNames|NonResourceURLs|Verbs):\[([^\]"'&]{0,5000})\]/g;
const SIGN = /[Uu]ser \\*[^\s"'\\&].{0,300}? (?:cannot |\(groups=)|\{(?:APIGroups|NonResourceURLs):\[\\*[^"'\\&]/;

/** Each space separates two words, so an empty word, such as the core group, keeps its place. */
function quotedList(list: string): string {
  return `["${list.replaceAll("\\", "").split(" ").join('" "')}"]`;
}

function requestWithQuotes(...parts: (string | undefined)[]): string {
  const [, type, name, user, verb, resource = "", group = "", namespace] = parts;
  // Without its quotes, a name is known for one only by the resource before it.
  const isNamed = type?.split(".")[0] === resource.split("/")[0];
  const start = type === undefined ? "" : `${type} ${isNamed ? `"${name}"` : name} is forbidden: `;
  const scope = namespace === undefined ? "at the cluster scope" : `in the namespace "${namespace}"`;
  return `${start}User "${user}" cannot ${verb} resource "${resource}" in API group "${group}" ${scope}`;
}

function escalationWithQuotes(...[, type, name, user, groups = ""]: (string | undefined)[]): string {
  const isNamed = type?.includes("role");
  const start = type === undefined ? "" : `${type} ${isNamed ? `"${name}"` : name} is forbidden: `;
  return `${start}user "${user}" (groups=${quotedList(groups)})`;
}

export function restoreQuotes(line: string): string {
  if (!SIGN.test(line)) return line;
  return line
    .replace(REQUEST, requestWithQuotes)
    .replace(PATH, 'User "$1" cannot $2 path "$3"')
    .replace(ESCALATION, escalationWithQuotes)
    .replace(RULE_FIELD, (_, field: string, list: string) => `${field}:${quotedList(list)}`);
}
