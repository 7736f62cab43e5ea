/** Follows the Flux and Argo CD objects of some entries to all that they deploy, at any depth. */
import { canonicalJson, canonicalYaml, filesNamedIn, isRecord, withoutScheduling } from "@rolegraph/manifests";
import { count, joinWords, type Problem } from "@rolegraph/rbac";
import type { Entry } from "../entries.ts";
import type { ExpandOptions, Expansion } from "../expanders/expander.ts";
import { ClusterObjects, substanceOf } from "./cluster-objects.ts";
import { controllerOf } from "./controllers.ts";
import { type Controller, Deployment, type Neighbours } from "./deployment.ts";
import { REVIEW_HINT } from "./not-followed.ts";
import type { GitSources } from "./git-sources.ts";
import { type DeployedObject, formatKey, type ObjectKey, objectsOfFile, unknownsIn } from "./objects.ts";

const MAX_DEPTH = 20;
const MAX_DEPLOYMENTS = 50_000;

/** One object to follow. */
export interface Job {
  readonly controller: Controller;
  readonly deployment: Deployment;
  readonly tree: DeploymentTree;
  readonly parent?: Job;
  /** The cluster that the object is in, if that is not its entry's. */
  readonly home?: string;
  /** What it looked up, and found. */
  readonly found: Map<ObjectKey, string>;
}

/** An entry with all that it leads to. */
export interface DeploymentTree {
  readonly entry: Entry;
  readonly expansion: Expansion;
  readonly jobs: Job[];
  readonly problems: Problem[];
  readonly followed: Set<string>;
}

/** Who has an object: a job that deploys it, or an entry in which it is written. */
interface Holder {
  readonly entry: Entry;
  readonly job?: Job;
}

export interface FollowOptions extends ExpandOptions {
  sourcesOf(entry: Entry): GitSources;
  /** Whether the cluster that gets the one entry also gets the other. */
  isAlongside(one: Entry, other: Entry): boolean;
  /** Whether a deployment has taken the entry's place. */
  isReplaced(entry: Entry): boolean;
}

export const clusterOf = ({ deployment, home }: Job): string | undefined => deployment.destination ?? home;
const ancestorsOf = (job: Job | undefined): Job[] => (job ? [...ancestorsOf(job.parent), job] : []);

export class Follower {
  readonly trees = new Map<Entry, DeploymentTree>();
  private readonly objects = new ClusterObjects<Holder>();
  private pending: Job[] = [];
  private total = 0;
  private hasPlainFiles = false;

  constructor(
    private readonly entries: readonly Entry[],
    private readonly options: FollowOptions,
  ) {}

  get isWaiting(): boolean {
    return this.pending.length > 0;
  }

  /** Builds the entries, and notes the objects in them that are to be followed. */
  async open(entries: readonly Entry[]): Promise<void> {
    const expansions = await Promise.all(entries.map(async (entry) => entry.expand()));
    for (const [index, entry] of entries.entries()) {
      const expansion = expansions[index] as Expansion;
      const tree: DeploymentTree = { entry, expansion, jobs: [], problems: [], followed: new Set() };
      this.trees.set(entry, tree);
      if (!entry.build && !entry.mayDeploy) continue;
      // What a chart renders with the values of its tests is not deployed.
      for (const file of expansion.files.filter(({ isSpare }) => !isSpare))
        for (const object of objectsOfFile(file, this.options.toolbox.parsed) ?? []) this.add(object, tree);
    }
  }

  /** Follows all that is noted, and what that brings in turn. Without `isLast`, the releases of charts wait. */
  async run(isLast: boolean): Promise<void> {
    for (;;) {
      const first = this.pending.filter(({ controller }) => !controller.isLast);
      const waiting = first.length > 0 || !isLast ? first : this.pending;
      if (waiting.length === 0) return;
      // Those that lack the least go first, since they may bring what the others lack.
      const lacks = waiting.map(
        (job) => job.controller.needs(job.deployment).filter((key) => (this.find(job, key)?.rank ?? 2) > 1).length,
      );
      const least = lacks.reduce((one, other) => Math.min(one, other));
      const batch = new Set(waiting.filter((_, index) => lacks[index] === least));
      this.pending = this.pending.filter((job) => !batch.has(job));
      await Promise.all(Array.from(batch, (job) => this.follow(job)));
      for (const job of batch) for (const object of job.deployment.objects) this.add(object, job.tree, job);
    }
  }

  /** Adds a gap wherever what came later would have changed a lookup. `isKept` tells the entries that count. */
  confirmLookups(isKept: (entry: Entry) => boolean): void {
    for (const job of [...this.trees.values()].flatMap(({ jobs }) => jobs))
      for (const [key, substance] of job.found)
        if (substanceOf(this.find(job, key, isKept)?.object) !== substance) {
          const named = this.objects
            .all(key.kind)
            .filter(({ object }) => isRecord(object.value.metadata) && object.value.metadata.name === key.name);
          job.deployment.restsOn.push(...named.map(({ object }) => substanceOf(object)));
          job.deployment.addGap({
            reason: `refers to ${formatKey(key)}, which its cluster gets in more than one form`,
            hint: "Define it once.",
          });
        }
  }

  private async follow({ controller, deployment }: Job): Promise<void> {
    // Values and variables are judged where they are used.
    const {
      values: _values,
      postBuild: _postBuild,
      ...rest
    } = { ...(withoutScheduling(deployment.markedSpec()) as Record<string, unknown> | undefined) };
    const unknown = unknownsIn([rest, deployment.object.marked && deployment.key]);
    await deployment.attempt(() => controller.follow(deployment));
    if (unknown.length > 0 && deployment.gaps.length === 0)
      deployment.addGap({
        reason: `uses the variable ${joinWords(unknown, 3)}, which cannot be read here`,
        hint: "Keep that value in the repository.",
      });
  }

  private add(object: DeployedObject, tree: DeploymentTree, parent?: Job): void {
    const { entry } = tree;
    this.objects.add(object, { entry, job: parent });
    const controller = controllerOf(object.value);
    if (!controller) return;
    const neighbours = this.neighboursOf(() => job);
    const deployment = new Deployment(object, this.options, this.options.sourcesOf(entry), neighbours);
    const job: Job = { controller, deployment, tree, parent, home: parent && clusterOf(parent), found: new Map() };
    const ancestors = ancestorsOf(parent);
    const id = canonicalJson([job.home, deployment.key, deployment.markedSpec()]);
    if (tree.followed.has(id)) {
      const start = ancestors.findIndex((each) => each.deployment.label === deployment.label);
      // To deploy itself is how Flux and Argo CD are kept up to date.
      if (start >= 0 && start < ancestors.length - 1) {
        const cycle = [...ancestors.slice(start), job].map((each) => each.deployment.label).join(" → ");
        const message = `These deploy one another in a cycle, and each was followed once: ${cycle}.`;
        tree.problems.push({ code: "deployment-cycle", severity: "warning", message, source: deployment.source });
      }
      return;
    }
    tree.followed.add(id);
    tree.jobs.push(job);
    const limit =
      ancestors.length >= MAX_DEPTH
        ? `lies deeper than the limit of ${MAX_DEPTH} objects that deploy one another, as in a cycle`
        : ++this.total > MAX_DEPLOYMENTS && `comes after the limit of ${count(MAX_DEPLOYMENTS, "object")} to follow`;
    if (limit === false) this.pending.push(job);
    else deployment.addGap({ reason: limit, hint: REVIEW_HINT });
  }

  private neighboursOf(jobOf: () => Job): Neighbours {
    return {
      find: (key) => {
        const object = this.find(jobOf(), key)?.object;
        if (object) jobOf().found.set(key, substanceOf(object));
        return object;
      },
      all: (kind) =>
        this.withPlainFiles()
          .all(kind)
          .flatMap(({ object, holder }) => (this.rankOf(jobOf(), holder) === undefined ? [] : object)),
      valuesNamedIn: (value) => {
        const files = this.entries.flatMap(({ file }) => (file && !/^["']?kind["']?\s*:/m.test(file.text) ? file : []));
        return filesNamedIn(value, files).map(({ root, text }) => `${root ?? ""}\n${canonicalYaml(text)}`);
      },
    };
  }

  private find(
    job: Job,
    key: ObjectKey,
    isKept?: (entry: Entry) => boolean,
  ): ReturnType<ClusterObjects<Holder>["find"]> {
    return this.withPlainFiles().find(key, (holder) =>
      isKept?.(holder.entry) === false ? undefined : this.rankOf(job, holder),
    );
  }

  /** What is deployed comes first, then what is written beside the object, and last what some other job may apply. */
  private rankOf({ tree, home }: Job, { entry, job }: Holder): number | undefined {
    const isOwn = entry === tree.entry;
    if (job)
      return clusterOf(job) === home && (isOwn || home !== undefined || this.options.isAlongside(tree.entry, entry))
        ? 0
        : undefined;
    if (isOwn) return 1;
    return this.options.isAlongside(tree.entry, entry) && !this.options.isReplaced(entry) ? 2 : undefined;
  }

  private withPlainFiles(): ClusterObjects<Holder> {
    if (this.hasPlainFiles) return this.objects;
    this.hasPlainFiles = true;
    for (const entry of this.entries)
      if (entry.file && !entry.mayDeploy && /ConfigMap|Secret/.test(entry.file.text))
        for (const object of objectsOfFile(entry.file, this.options.toolbox.parsed) ?? [])
          this.objects.add(object, { entry });
    return this.objects;
  }
}
