/** Works out which entries Flux and Argo CD start from, and which they deploy in another form. */
import path from "node:path";
import { canonicalJson, type ManifestFile } from "@rolegraph/manifests";
import { append, getOrCreate } from "@rolegraph/rbac";
import { labellerOf } from "../clusters/alternatives.ts";
import type { Entry } from "../entries.ts";
import { type BuildGap, type ExpandOptions, filesOfObjects } from "../expanders/expander.ts";
import { SHARED_FOLDER, TRIAL_FOLDER } from "../file-kinds.ts";
import type { Bundle, Landmarks } from "../repository.ts";
import { closedTree, isWithin } from "../tree.ts";
import { controllerOf } from "./controllers.ts";
import { clusterOf, type DeploymentTree, Follower, type Job } from "./follow.ts";
import { GitSources } from "./git-sources.ts";
import { type DeployedObject, objectsOfFile } from "./objects.ts";

export interface DeployOptions extends ExpandOptions {
  readonly landmarks: Landmarks;
  readonly since?: string;
  /** The entries are all of one cluster. */
  readonly isOneCluster: boolean;
  /** The bundle of an entry as it stands. */
  bundleOf(entry: Entry, files: readonly ManifestFile[], gaps: readonly BuildGap[]): Promise<Bundle>;
}

export interface Deployed {
  /** For each entry that counts, its own bundle and those that it leads to. */
  readonly bundles: ReadonlyMap<Entry, readonly Bundle[]>;
  /** The real paths that were deployed. */
  readonly uses: ReadonlySet<string>;
}

const NAMED_PATH = /\b(?:path|chart)["']?:[ \t]*["']?([\w./-]+)/g;

/** Without git, paths start from the working folder if they lead anywhere from there, and else from the folder that was named. */
function sourcesFor({ found }: Entry, options: DeployOptions, texts: readonly string[]): GitSources {
  const checkout = found.checkout();
  const { tree, start } = checkout;
  const below = path.relative(process.cwd(), start);
  const isNamedFromAbove =
    below !== "" &&
    !below.startsWith("..") &&
    texts.some((text) => text.includes(`${below.split(path.sep)[0] ?? ""}/`));
  const top = tree.root ?? (isNamedFromAbove ? process.cwd() : start);
  return new GitSources(
    { ...checkout, tree: tree.root === undefined ? closedTree(top, false) : tree, top, isOwn: true },
    options,
    options.since,
  );
}

/** The entries that no other seems to deploy, by the paths in their texts. It only decides the order, which saves builds. */
function outermost(seeds: readonly Entry[], topOf: (entry: Entry) => string): Entry[] {
  const named = new Map<string, Entry[]>();
  for (const seed of seeds)
    for (const text of seed.texts)
      for (const [, each = ""] of /fluxcd|argoproj/.test(text) ? text.matchAll(NAMED_PATH) : [])
        append(named, path.join(topOf(seed), each, "."), seed);
  const isNamed = (seed: Entry, file: string): boolean =>
    named.get(file)?.some((each) => each !== seed) === true ||
    (file !== path.dirname(file) && isNamed(seed, path.dirname(file)));
  const free = seeds.filter((seed) => !isNamed(seed, seed.real));
  const least = seeds.reduce((depth, { folder }) => Math.min(depth, folder.length), Infinity);
  return free.length > 0 ? free : seeds.filter(({ folder }) => folder.length === least);
}

/** The trees that deploy each entry in another form. */
function replacersOf(entries: readonly Entry[], trees: Iterable<DeploymentTree>): Map<Entry, Set<DeploymentTree>> {
  const byReal = new Map(entries.map((entry) => [entry.real, entry]));
  const replacers = new Map<Entry, Set<DeploymentTree>>();
  for (const tree of trees)
    for (const { uses, covers, valuesFiles } of tree.jobs.map(({ deployment }) => deployment))
      for (const real of [...uses, ...covers, ...valuesFiles]) {
        const entry = byReal.get(real);
        if (entry && (!entry.mayDeploy || uses.has(real)))
          getOrCreate(replacers, entry, () => new Set<DeploymentTree>()).add(tree);
      }
  return replacers;
}

function withoutFollowed(objects: readonly DeployedObject[]): Pick<Bundle, "files" | "followed"> {
  const kept = objects.filter(({ value }) => !controllerOf(value));
  const isSubstituted = kept.length > 0 && kept.every((each) => each.isSubstituted);
  return {
    files: filesOfObjects(kept).map((file) => ({ ...file, isSubstituted })),
    followed: objects.flatMap(({ value }) => (controllerOf(value) ? [value] : [])),
  };
}

function bundleOfJob(job: Job, root: string, valuesFiles: ReadonlySet<string>): Bundle {
  const { deployment, tree } = job;
  const { label: name, source, sources, uses } = deployment;
  const { files, followed } = withoutFollowed(deployment.objects);
  const own = sources.own;
  return {
    files: [...files, ...deployment.files].map((file) => ({ ...file, root, via: { name, source } })),
    followed,
    gaps: deployment.gaps
      .filter(({ unlessUsed = "" }) => !valuesFiles.has(unlessUsed))
      .map((gap) => ({ ...gap, root })),
    premises: deployment.premises.map((premise) => ({
      ...premise,
      root,
      key: `${tree.entry.folder.slice(0, 2).join("/")} ${premise.key}`,
    })),
    read: [
      source.file,
      ...[...uses, ...deployment.valuesFiles].flatMap((real) => (isWithin(own.top, real) ? own.locate(real).name : [])),
    ],
    folder: tree.entry.folder,
    isBuild: true,
    destination: clusterOf(job),
  };
}

export async function deploy(entries: readonly Entry[], options: DeployOptions): Promise<Deployed> {
  const { landmarks, toolbox } = options;
  const seeds = entries.filter(({ mayDeploy }) => mayDeploy);
  const sources = new Map<Entry["found"], GitSources>();
  const sourcesOf = (entry: Entry): GitSources =>
    getOrCreate(sources, entry.found, () =>
      sourcesFor(
        entry,
        options,
        seeds.flatMap(({ texts }) => texts),
      ),
    );
  let labelOf: ((folder: readonly string[]) => readonly string[]) | undefined;
  let replacers = new Map<Entry, Set<DeploymentTree>>();
  const follower = new Follower(entries, {
    ...options,
    sourcesOf,
    isReplaced: (entry) => replacers.has(entry),
    isAlongside(one, other) {
      if (options.isOneCluster) return true;
      labelOf ??= labellerOf(
        entries.map((entry) => ({
          ...{ folder: entry.folder, isBuild: entry.build !== undefined, isDeployed: entry.mayDeploy },
          objects: () =>
            entry.file ? (objectsOfFile(entry.file, toolbox.parsed) ?? []).map(({ value }) => value) : [],
        })),
        landmarks,
      );
      const own = labelOf(one.folder);
      return labelOf(other.folder).every((name) => own.includes(name));
    },
  });
  const { trees } = follower;
  const kept = new Set<Entry>();
  const keptTrees = (): DeploymentTree[] => [...kept].flatMap((entry) => trees.get(entry) ?? []);
  const pinned = new Set<Entry>();
  try {
    for (;;) {
      replacers = replacersOf(entries, keptTrees());
      const left = entries.filter((entry) => !kept.has(entry) && !replacers.has(entry));
      const waiting = left.filter(({ mayDeploy }) => mayDeploy);
      if (waiting.length === 0 && follower.isWaiting) await follower.run(true);
      else if (left.length > 0) {
        const next = waiting.length > 0 ? outermost(waiting, (entry) => sourcesOf(entry).own.top) : left;
        for (const entry of next) {
          // It was dropped for one that has been dropped since.
          if (trees.has(entry)) pinned.add(entry);
          kept.add(entry);
        }
        await follower.open(next.filter((entry) => !trees.has(entry)));
        await follower.run(false);
      } else {
        const isDeployedByOther = (entry: Entry): boolean =>
          [...(replacers.get(entry) ?? [])].some((tree) => tree.entry !== entry && kept.has(tree.entry));
        const size = kept.size;
        for (const entry of [...kept].reverse()) if (!pinned.has(entry) && isDeployedByOther(entry)) kept.delete(entry);
        if (kept.size === size) break;
      }
    }
    follower.confirmLookups((entry) => kept.has(entry) || !trees.has(entry));
    return await bundlesOf(
      entries.flatMap((entry) => (kept.has(entry) ? (trees.get(entry) ?? []) : [])),
      replacers,
      options,
    );
  } finally {
    for (const each of sources.values()) each.dispose();
  }
}

async function bundlesOf(
  trees: readonly DeploymentTree[],
  replacers: ReadonlyMap<Entry, unknown>,
  options: DeployOptions,
): Promise<Deployed> {
  const { landmarks, toolbox } = options;
  const deployments = trees.flatMap(({ jobs }) => jobs.map(({ deployment }) => deployment));
  const valuesFiles = new Set(deployments.flatMap((each) => [...each.valuesFiles]));
  const isInFluxFolder = ({ folder }: Entry): boolean =>
    landmarks.flux.some((each) => each === "" || `${folder.join("/")}/`.startsWith(`${each}/`));
  const isTop = ({ entry, jobs }: DeploymentTree): boolean =>
    isInFluxFolder(entry) ||
    (!entry.folder.some((part) => /base/.test(part) && SHARED_FOLDER.test(part)) &&
      !entry.folder.some(
        (part, index) =>
          TRIAL_FOLDER.test(part) && !/^(?:clusters|overlays|envs|environments)$/.test(entry.folder[index - 1] ?? ""),
      ) &&
      jobs.some(
        ({ controller }) => !controller.isLast && (landmarks.flux.length === 0 || controller.group === "argoproj.io"),
      ));
  const hasTop = trees.some((tree) => tree.jobs.length > 0 && isTop(tree));

  // A folder that is built both by itself and within another leads to the same gaps twice.
  const told = new Set<string>();
  const isNews = ({ deployment, home, tree }: Job): boolean => {
    const { objects, files, source, spec, destination = home } = deployment;
    const key = canonicalJson([source, spec, destination ?? tree.entry.folder]);
    return objects.length + files.length > 0 || told.size < told.add(key).size;
  };
  const news = new Set(trees.flatMap(({ jobs }) => jobs.filter(isNews)));

  const ofTree = async (tree: DeploymentTree): Promise<Bundle[]> => {
    const { entry, expansion, jobs, problems } = tree;
    const parts = expansion.files.map((file) => {
      const objects = jobs.length > 0 && !file.isSpare ? objectsOfFile(file, toolbox.parsed) : undefined;
      if (!objects?.some(({ value }) => controllerOf(value))) return { files: [file] };
      const { files, followed } = withoutFollowed(objects);
      return {
        followed,
        files: files.map((each) => ({ ...file, ...each, isSubstituted: undefined, lines: file.lines })),
      };
    });
    const gaps = expansion.gaps.filter(({ unlessUsed = "" }) => !valuesFiles.has(unlessUsed));
    // One that deploys itself counts as it is deployed.
    const own = await (replacers.has(entry)
      ? options.bundleOf(entry, [], [])
      : options.bundleOf(
          entry,
          parts.flatMap(({ files }) => files),
          gaps,
        ));
    const roots = new Map<Job | undefined, string>([[undefined, entry.at.root]]);
    const led = jobs.map((job) =>
      bundleOfJob(
        job,
        getOrCreate(roots, job, () => job.deployment.root ?? roots.get(job.parent) ?? ""),
        valuesFiles,
      ),
    );
    const kept = led.filter((_, index) => news.has(jobs[index] as Job));
    const standing = hasTop ? (isTop(tree) ? "deployed" : "spare") : undefined;
    const spare =
      standing === "spare" ? { root: entry.found.checkout().locate(entry.real).root, texts: entry.texts } : undefined;
    return [{ ...own, problems, followed: parts.flatMap(({ followed = [] }) => followed) }, ...kept].map((bundle) => ({
      ...bundle,
      standing,
      entry: spare,
    }));
  };
  return {
    bundles: new Map(await Promise.all(trees.map(async (tree) => [tree.entry, await ofTree(tree)] as const))),
    uses: new Set([...valuesFiles, ...deployments.flatMap(({ uses, covers }) => [...uses, ...covers])]),
  };
}
