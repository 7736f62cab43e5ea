/**
 * Rewrites a chart's templates so that one rendering also tells which branches it took. A mark writes nothing: it sets a
 * key in `.Release`, which all subcharts share, and a last template lists the keys. A mark that cannot reach `.Release`
 * is lost, and its branch counts as not taken.
 */
import { createHmac, randomBytes } from "node:crypto";
import { getOrCreate } from "@rolegraph/rbac";
import { type Action, type Branch, codeOfAction, STRING, type Template } from "./template.ts";

/** Helm renders the outermost chart last, and its files from the end of the alphabet. */
export const REPORT_FILE = "templates/!rolegraph.yaml";

export const REPORT_TEMPLATE = `{{- define "rolegraph.mark" }}
  {{- $id := last . }}{{ $given := first . }}{{ $contexts := list $given }}
  {{- if or (kindIs "map" $given) (kindIs "slice" $given) }}
    {{- range $given }}{{ if kindIs "map" . }}{{ $contexts = append $contexts . }}{{ end }}{{ end }}
  {{- end }}
  {{- range $contexts }}{{ if kindIs "map" . }}{{ if kindIs "map" .Release }}{{ $_ := set .Release $id true }}{{ end }}{{ end }}{{ end }}
{{- end }}
{{- define "rolegraph.letters" }}{{ repeat (int .) "x" }}{{ end }}
{{- define "rolegraph.digits" }}{{ repeat (int .) "1" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: {name: rolegraph}
marks: {{ keys .Release | toJson }}
`;

/** So that an unchanged chart renders the same twice. */
const STEADY = new Map([
  ...["randAlphaNum", "randAlpha", "randAscii"].map((name) => [name, 'include "rolegraph.letters"'] as const),
  ["randNumeric", 'include "rolegraph.digits"'],
  ["randInt", "min"],
  ["shuffle", "print"],
  ["uuidv4", '(print "00000000-0000-4000-8000-000000000000")'],
  ["now", '(toDate "2006-01-02" "2030-01-01")'],
]);
export const RANDOM = new RegExp(`(?<![\\w.$])(?:${[...STEADY.keys()].join("|")})\\b`);
const STRING_OR_RANDOM = new RegExp(`${STRING.source}|${RANDOM.source}`, "g");

/** Helm takes named templates from such a file, and no objects. */
export const isPartial = (file: string): boolean => /(?:^|\/)_[^/]*$|NOTES\.txt$/.test(file);

/** No chart can guess the mark of a branch that it did not take, and the same chart gets the same marks twice. */
const SECRET = randomBytes(32);
const markOf = (index: number): string => createHmac("sha256", SECRET).update(String(index)).digest("hex").slice(0, 16);

export class Marks {
  private readonly ids = new Map<Branch | Template, string>();
  private readonly found = new Set<string>();

  instrument(source: string, templates: readonly Template[]): string {
    const edits: { start: number; end: number; text: string }[] = [];
    const mark = (of: Branch | Template, { name }: Template, after?: Action): void => {
      const id = `"${getOrCreate(this.ids, of, () => markOf(this.ids.size))}"`;
      // A subchart is rendered once for each of its aliases.
      const key = name === undefined ? `(print ${id} ":" $.Template.BasePath)` : id;
      const at = after?.end ?? 0;
      edits.push({
        start: at,
        end: at,
        text: `{{ include "rolegraph.mark" (list $ ${key}) ${after?.trimsAfter ? "-" : ""}}}`,
      });
    };
    for (const template of templates) {
      const { name, head, file, leaves, branches } = template;
      if (name === undefined && /(?:^|\/)_[^/]*$/.test(file)) continue;
      // An empty definition replaces no other, and must stay empty.
      if (leaves.some(({ text }) => text.trim() !== "")) mark(template, template, head);
      for (const branch of branches) mark(branch, template, branch.head);
      for (const leaf of leaves)
        if (leaf.type === "action" && RANDOM.test(codeOfAction(leaf))) {
          const text = source.slice(leaf.start, leaf.end).replace(STRING_OR_RANDOM, (word) => STEADY.get(word) ?? word);
          edits.push({ start: leaf.start, end: leaf.end, text });
        }
    }
    edits.sort((a, b) => a.start - b.start || a.end - b.end);
    return (
      edits.map(({ start, text }, index) => source.slice(edits[index - 1]?.end ?? 0, start) + text).join("") +
      source.slice(edits.at(-1)?.end ?? 0)
    );
  }

  /** A branch counts as taken if any rendering took it. */
  read(report: string): void {
    const keys = report.match(/(?<=")[\da-f]{16}(?::[^"]*)?(?=")/g) ?? [];
    // The path starts with the outermost chart's name.
    for (const key of keys) this.found.add(key.replace(/:[^/]*\/(.*)templates$/, ":$1"));
  }

  /** `prefix` is the path of the subchart by its aliases, such as `charts/db/`. */
  has(mark: Branch | Template, prefix: string): boolean {
    const id = this.ids.get(mark) ?? "";
    return this.found.has(id) || this.found.has(`${id}:${prefix}`);
  }
}
