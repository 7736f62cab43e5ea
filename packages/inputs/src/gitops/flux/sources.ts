/** Flux's source objects. */
import path from "node:path";
import { comparable, dig, type Json, textAt, withoutScheduling } from "@rolegraph/manifests";
import picomatch from "picomatch";
import { exists } from "../../disk.ts";
import { repositoryNameOf } from "../../remote/addresses.ts";
import { isWithin, relativePath } from "../../tree.ts";
import type { Deployment } from "../deployment.ts";
import { NotFollowed, OR_REVIEW, REVIEW_HINT } from "../not-followed.ts";
import type { GitSource } from "../git-sources.ts";
import { formatKey, type ObjectKey, unknownsIn } from "../objects.ts";

/** What source-controller leaves out unless the source says otherwise. */
const USUALLY_IGNORED =
  ".github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml";

export interface FluxSource extends GitSource {
  /** Whether Flux leaves the file out of what it fetched. */
  ignores(file: string): boolean;
}

/** The source that `flux bootstrap` makes. The repository need not hold it. */
export const isBootstrapSource = ({ kind, name }: ObjectKey): boolean =>
  kind === "GitRepository" && name === "flux-system";

/** The spec of a source object. */
export function specOfSource(deployment: Deployment, key: ObjectKey): Json {
  const found = deployment.neighbours.find(key);
  if (!found)
    throw new NotFollowed(
      `refers to ${formatKey(key)}, which the repository does not define once for its cluster`,
      `Add it to the files. ${OR_REVIEW}`,
    );
  const spec = withoutScheduling(dig(found.marked ?? found.value, "spec"));
  deployment.restsOn.push(comparable([key, spec]));
  if (unknownsIn(spec).length > 0)
    throw new NotFollowed(
      `refers to ${formatKey(key)}, which has a variable that cannot be read here`,
      "Keep that value in the repository.",
    );
  return { ...(found.value.spec as Json | undefined) };
}

/** The last line that matches a path, or a folder above it, decides. */
function ignoreRulesIn(folder: string, text: string): { isKept: boolean; matches(file: string): boolean }[] {
  return text.split("\n").flatMap((line) => {
    const [, negation, pattern = ""] = /^(!?)([^#\s].*?)\s*$/.exec(line) ?? [];
    const glob = (/\/./.test(pattern) ? pattern.replace(/^\//, "") : `**/${pattern}`).replace(/\/$/, "");
    if (pattern === "" || glob === "") return [];
    const matches = picomatch([...(pattern.endsWith("/") ? [] : [glob]), `${glob}/*/**`, `${glob}/*`], {
      dot: true,
      nobrace: true,
      noext: true,
      nonegate: true,
    });
    return {
      isKept: negation === "!",
      matches: (file) => isWithin(folder, file) && matches(relativePath(folder, file)),
    };
  });
}

function withIgnoreRules({ options, sources }: Deployment, source: GitSource, own: string | undefined): FluxSource {
  const { top } = source;
  const files = sources.listing(source).filter((name) => path.posix.basename(name) === ".sourceignore");
  const rules = [
    ...(files.length === 0 && own === undefined ? ignoreRulesIn(top, USUALLY_IGNORED.replaceAll(" ", "\n")) : []),
    ...files
      .sort((a, b) => a.length - b.length)
      .map((name) => path.join(top, name))
      .flatMap((file) => (exists(file) ? ignoreRulesIn(path.dirname(file), options.toolbox.read(file).text) : [])),
    ...ignoreRulesIn(top, own ?? ""),
  ];
  return { ...source, ignores: (file) => rules.findLast((rule) => rule.matches(file))?.isKept === false };
}

export async function openGitSource(deployment: Deployment, key: ObjectKey): Promise<FluxSource> {
  const { sources, neighbours } = deployment;
  if (
    isBootstrapSource(key) &&
    !neighbours.find(key) &&
    !neighbours.all(key.kind).some(({ value }) => textAt(value, "metadata", "name") === key.name)
  )
    return withIgnoreRules(deployment, sources.own, undefined);
  const spec = specOfSource(deployment, key);
  if (key.kind !== "GitRepository")
    throw new NotFollowed(`deploys from ${formatKey(key)}, whose content is not read`, REVIEW_HINT);
  if (spec.include !== undefined)
    throw new NotFollowed(`deploys from ${formatKey(key)}, which includes other repositories`, REVIEW_HINT);
  const url = textAt(spec, "url") ?? "";
  const [field, ref = "master"] =
    ["commit", "name", "semver", "tag", "branch"]
      .map((each) => [each, textAt(spec, "ref", each)])
      .find(([, each]) => each) ?? [];
  const ignore = textAt(spec, "ignore");
  if (isBootstrapSource(key) && key.namespace === "flux-system") {
    const [address, revision] = [repositoryNameOf(url), `${String(field ?? "branch")} ${ref}`];
    const isCheckout = sources.isOwnAddress(url) && sources.isMainLine(ref);
    deployment.premises.push({
      ...deployment.gapOf({
        reason: "",
        hint: "Have a reviewer check the address and the revision.",
        content: isCheckout ? "" : `${address} ${revision}`,
      }),
      key: formatKey(key),
      reason: `Flux's own source now is ${address} at ${revision}, which may hold other files than before`,
    });
    return withIgnoreRules(deployment, sources.own, ignore);
  }
  if (field === "semver")
    throw new NotFollowed(`deploys from ${formatKey(key)}, at whichever tag fits ${ref}`, REVIEW_HINT);
  return withIgnoreRules(deployment, await sources.open(url, field === "tag" ? `refs/tags/${ref}` : ref), ignore);
}

/** A build that needs a file which Flux lacks fails there, or turns out otherwise. */
export function requireFetched(source: FluxSource, files: Iterable<string>): void {
  const lacking = [...files].find((file) => source.ignores(file));
  if (lacking !== undefined)
    throw new NotFollowed(
      `needs ${relativePath(source.top, lacking)}, which its source ignores`,
      "Check .sourceignore, and the source's own ignore.",
    );
}
