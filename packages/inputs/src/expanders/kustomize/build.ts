/** Builds a kustomization with the user's kustomize, as far as what it refers to is at hand. */
import path from "node:path";
import { isRecord, type Json, placeAtLines, toYaml } from "@rolegraph/manifests";
import { joinWords, unique } from "@rolegraph/rbac";
import { describeRemote } from "../../remote/cache.ts";
import { ToolFailure } from "../../tool.ts";
import type { StagedFiles, Toolbox } from "../../toolbox.ts";
import { isWithin, relativePath } from "../../tree.ts";
import type { BuildGap, BuiltObject, Checkout, ExpandOptions } from "../expander.ts";
import { placeAmong, takeOrigin } from "./origins.ts";
import { withKustomize } from "./program.ts";
import { type ReferenceOptions, References } from "./references.ts";
import { stagedCopyOf } from "./staging.ts";

export const BUILD_HINT = "Run kustomize build on its folder to see why.";

export interface Kustomized {
  readonly references: References;
  readonly objects: readonly (BuiltObject & { /** As kustomize prints it. */ readonly text: () => string })[];
  /** What is missing from the objects. `reason` follows the name of what was built. */
  readonly gap?: Omit<BuildGap, "source">;
  /** Set if nothing could be built. */
  readonly failure?: ToolFailure;
}

/** Kustomize's message may quote a Secret, so a gap only tells which of these it was. */
const CAUSES: readonly (readonly [RegExp, cause: string, hint?: string])[] = [
  [
    /security; file .* is not in or below/,
    "it takes a file from outside its folder",
    "Add --load-restrictor LoadRestrictionsNone.",
  ],
  [/cycle detected/, "its bases include one another in a cycle"],
  [/already registered id|ID conflict|namespace transformation produces/i, "it has two objects of one kind and name"],
  [/no matches for Id|failed to find unique target|no resource matches/, "a patch has no target"],
  [/unable to run: 'helm|must specify --enable-helm/, "helm could not render one of its charts"],
  [/MalformedYAMLError|missing (?:metadata|kind|Resource metadata)/, "one of its files is no valid manifest"],
  [/kustomization\.yaml is empty/, "a kustomization in it is empty"],
  [/took longer than the limit/, "it took too long"],
];

interface Output {
  readonly value: Json;
  readonly origin?: string;
  readonly text: () => string;
}

/** `start` is a folder among the files. */
export async function runKustomize(
  files: StagedFiles,
  start: string,
  shown: string,
  { toolbox, flags = [], mayFetch }: { toolbox: Toolbox; flags?: readonly string[]; mayFetch?: boolean },
): Promise<Output[]> {
  const invocation = {
    purpose: `build ${shown}`,
    hint: "Mend the kustomization, or build it yourself and pipe the result to -f -.",
    // Kustomize tries git on whatever it could not read as a file.
    env: mayFetch ? process.env : { ...process.env, GIT_ALLOW_PROTOCOL: "none" },
  };
  const output = await withKustomize(invocation.purpose, (program, verb) =>
    toolbox.runOn(files, program, [verb, start, ...flags], invocation),
  );
  const values = toolbox.parsed.objectsIn(output)?.map(({ value }) => value);
  if (!values?.every(isRecord))
    throw new ToolFailure(`What kustomize built of ${shown} cannot be read.`, invocation.hint);
  let texts: string[] | undefined;
  return values.map((value, index) => ({
    ...takeOrigin(value),
    text: () =>
      ((texts ??= output.split(/^---\n/m)).length === values.length ? texts[index] : undefined) ?? toYaml(value),
  }));
}

function gapOfOmissions({ kustomizations, content }: References, toolbox: Toolbox): Kustomized["gap"] {
  const causes = [...kustomizations.values()].flatMap(({ substitutes }) =>
    [...substitutes.values()].flatMap((each) => (each.kind === "omitted" ? each.cause : [])),
  );
  if (causes.length === 0) return undefined;
  const words = causes.map((cause) => {
    if (cause === "helm")
      return { what: "a chart that was not inflated", hint: "Add --enable-helm, and --fetch for a remote chart." };
    if (cause === "plugin")
      return {
        what: "a plugin, which is never run",
        hint: "Build it yourself and pipe the result to -f -, or ignore its path in rolegraph.yaml.",
      };
    const { cause: why, hint } = toolbox.remotes.whyMissing(cause);
    return { what: `${describeRemote(cause)}, which ${why}`, hint };
  });
  return {
    type: "unexpanded",
    reason: `needs ${joinWords(unique(words.map(({ what }) => what)), 3)}`,
    hint: unique(words.map(({ hint }) => hint))
      .slice(0, 3)
      .join(" "),
    content: content.omitted,
  };
}

export async function kustomized(
  folder: string,
  checkout: Checkout,
  options: ExpandOptions & Omit<ReferenceOptions, "find">,
): Promise<Kustomized> {
  const { toolbox, fetch, enableHelm, loadRestrictor } = options;
  const references = await toolbox.remotes.resolve(
    fetch,
    (find) => new References(folder, checkout.tree, { ...options, find }),
  );
  const { faults, addresses, content, cached, kustomizations } = references;
  const shown = checkout.locate(folder).name;
  const omissions = gapOfOmissions(references, toolbox);
  const unbuilt = (gap: Omit<NonNullable<Kustomized["gap"]>, "content">, failure?: ToolFailure): Kustomized => ({
    references,
    objects: [],
    gap: { ...gap, content: content.whole },
    failure,
  });
  if (addresses.length > 0 && !fetch)
    return unbuilt({
      type: "unexpanded",
      reason: "needs a remote file",
      hint: "Add --fetch to let kustomize reach it.",
    });
  try {
    if (faults[0] !== undefined)
      throw new ToolFailure(`kustomize could not build ${shown}: ${faults[0]}.`, "Mend the kustomization.");
    const { files, start, origins } = stagedCopyOf(references, toolbox);
    const flags = [
      ...(enableHelm ? ["--enable-helm"] : []),
      ...(loadRestrictor ? [`--load-restrictor=${loadRestrictor}`] : []),
    ];
    const outputs = await runKustomize(files, start, shown, { toolbox, flags, mayFetch: addresses.length > 0 });
    const nameOf = (real: string): string => {
      const [clone, label] = [...cached].find(([each]) => isWithin(each, real)) ?? [];
      return clone === undefined || label === undefined
        ? checkout.locate(real).name
        : path.posix.join(label, relativePath(clone, real));
    };
    const own = kustomizations.get(folder)?.file ?? folder;
    const objects = outputs.map(({ origin, ...output }) => {
      const real = origin === undefined ? undefined : origins.get(path.posix.join(start, origin));
      if (real === undefined) return { ...output, file: nameOf(own), place: placeAtLines(() => ({ line: 1 })) };
      const { text } = toolbox.read(real);
      return {
        ...output,
        file: nameOf(real),
        place: placeAmong(output.value, () => toolbox.parsed.objectsIn(text) ?? []),
      };
    });
    return { references, objects, gap: omissions };
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    // A patch may be for an object of what was left out.
    if (omissions && faults.length === 0) return unbuilt(omissions);
    const [, known, hint = BUILD_HINT] = CAUSES.find(([pattern]) => pattern.test(error.message)) ?? [];
    const cause = faults[0] ?? known;
    return unbuilt(
      { type: "failed-build", reason: `could not be built${cause === undefined ? "" : `: ${cause}`}`, hint },
      error,
    );
  }
}
