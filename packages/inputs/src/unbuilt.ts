/** A manifest beside or below a build that does not use it. Another job may apply it, or take it as a patch. */
import {
  dropsInput,
  type FoundGap,
  type ManifestFile,
  mentionsAccess,
  type ParsedTexts,
  readManifests,
} from "@rolegraph/manifests";

const VALUES_FILE = /(?:^|[/\\:._-])values[^/\\]*$/;
const OBJECT = /^["']?kind["']?\s*:/m;

/** Undefined if the file can be read as any other. */
export function judgeUnbuilt(
  file: ManifestFile,
  root: string,
  parsed: ParsedTexts,
): { gap: FoundGap } | { reason: string } | undefined {
  if (!readManifests([file], undefined, { parsed }).objects.problems.some(dropsInput)) return undefined;
  const { name, text } = file;
  if (VALUES_FILE.test(name) && !OBJECT.test(text)) return { reason: "it holds values for a chart" };
  // Text that is encrypted, or that a template fills in, could be anything.
  if (!mentionsAccess(text) && !/\0|^\s*\{\{|^kind:.*\{\{/m.test(text))
    return { reason: "no build uses it, and it cannot grant access" };
  const gap: FoundGap = {
    type: "unbuilt",
    root,
    source: { file: name, line: 1 },
    reason: "no build uses it, and it cannot be read by itself",
    hint: "Add it to a kustomization or chart, delete it, or ignore its path in rolegraph.yaml.",
    content: text.replaceAll("\r\n", "\n"),
  };
  return { gap };
}
