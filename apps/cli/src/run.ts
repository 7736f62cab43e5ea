/** One run of a command for one source: its files, its cluster, and what it has to tell beside the answer. */
import type { Context } from "@rolegraph/cluster";
import { type BuildProgress, LocalFiles, type PipedTexts, Repositories, Toolbox } from "@rolegraph/inputs";
import { formatMebibytes, type Manifests } from "@rolegraph/manifests";
import { notesOnSource, type PolicyTexts } from "@rolegraph/questions";
import { count, joinWords, UserError } from "@rolegraph/rbac";
import { type Line, sourceLines } from "@rolegraph/reports";
import {
  type Comparison,
  type RemoteSnapshot,
  resolveSource,
  type Source,
  type State,
  type StateOrComparison,
  unwrap,
} from "@rolegraph/sources";
import type { CommonOptions, IdentityOptions } from "./options.ts";
import { isDefaultsAlone, sourceOf } from "./source.ts";
import { Terminal } from "./terminal.ts";

export interface Loaded {
  readonly about: StateOrComparison;
  /** Under a Comparison, the State after. */
  readonly state: State;
  readonly comparison?: Comparison;
  /** The namespace that a question is about: that of -n or else the source's own. Undefined with -A. */
  readonly namespace?: string;
  /** The source's own. */
  readonly defaultNamespace: string;
  readonly manifests?: Manifests;
}

export interface LoadOptions {
  /** `rbac` spares a cluster the lists that no decision depends on. */
  readonly lists?: "rbac" | "all";
  /** In the place of the one that the flags describe. */
  readonly source?: Source;
  /** The command itself tells of the source's problems. */
  readonly isQuiet?: boolean;
  /** What is elsewhere a note is a gap of this answer. */
  readonly isProof?: boolean;
  /** Only the problems that the change brings are told. */
  readonly isChange?: boolean;
  /** What else to do if no cluster is configured, where "read manifests with -f" does not fit the command. */
  readonly hintWithoutCluster?: string;
}

export class Run {
  readonly files: LocalFiles;
  readonly repositories: Repositories;
  /** Set once a live cluster has been read. */
  cluster?: Context;
  /** In a fleet: the lines for standard error, which are joined with those of the other contexts. */
  readonly warnings: Line[] = [];

  constructor(
    readonly terminal: Terminal,
    readonly fleet?: { readonly context: string; readonly piped: PipedTexts },
    /** The readings that all clusters of a repository share, or the builds from before its files changed. */
    earlier?: Repositories | { readonly toolbox: Toolbox },
  ) {
    this.files = new LocalFiles(terminal.streams.stdin, fleet?.piped);
    this.repositories =
      earlier instanceof Repositories
        ? earlier
        : new Repositories(this.files, new Toolbox((progress) => this.showBuilds(progress), earlier?.toolbox));
  }

  warn(lines: readonly Line[]): void {
    if (this.fleet) this.warnings.push(...lines);
    else this.terminal.warn(lines);
  }

  note(notes: readonly string[]): void {
    this.warn(notes.map((note) => `note: ${note}`));
  }

  /** A fleet tells its own progress, not that of each context. */
  showProgress(text: string): void {
    if (!this.fleet) this.terminal.showProgress(text);
  }

  async load(options: Partial<CommonOptions<string>>, how: LoadOptions = {}): Promise<Loaded> {
    if (isDefaultsAlone(options))
      this.note([
        `No manifests are given, so this is about the default roles of Kubernetes ${options.defaults} alone.`,
      ]);
    const { about, read } = await resolveSource(how.source ?? sourceOf(options), {
      demo: async () => (await import("@rolegraph/demo")).demoFiles(),
      manifests: (input, target) => this.repositories.manifests(input, target).finally(() => this.showProgress("")),
      files: (paths) => this.files.texts(paths),
      cluster: ({ context }) => this.readCluster({ ...options, context }, how),
      recorded: async ({ context, at }) =>
        (await import("./history-source.ts")).recordedAt({ ...options, context }, at),
    });
    const { state, comparison } = unwrap(about);
    this.note(read.notes);
    if (!how.isQuiet)
      this.warn(
        sourceLines(
          about,
          notesOnSource(state, { user: options.as, group: options.asGroup }, how.isProof),
          how.isChange,
        ),
      );
    const defaultNamespace = read.namespace ?? "default";
    const namespace = options.allNamespaces ? undefined : (options.namespace ?? defaultNamespace);
    return { about, state, comparison, namespace, defaultNamespace, manifests: read.manifests };
  }

  /** Who is meant. On a live cluster that is, as with kubectl, the user themselves unless they name another. */
  async subject({ as, asGroup }: IdentityOptions): Promise<{ user?: string; group?: readonly string[] }> {
    if (as !== undefined || asGroup) return { user: as, group: asGroup };
    if (!this.cluster) throw new UserError("No subject is named.", "Pass --as USER, --as-group GROUP or both.");
    const { ApiClient, whoAmI } = await import("@rolegraph/cluster");
    const { user, groups } = await whoAmI(new ApiClient(this.cluster));
    return { user, group: groups };
  }

  async policy(paths: readonly string[]): Promise<PolicyTexts> {
    const files = await this.files.texts(paths);
    return { policy: files.map(({ text }) => text), file: files.map(({ name }) => name) };
  }

  private showBuilds({ done, total, running }: BuildProgress): void {
    if (running.length > 0)
      this.showProgress(`${done} of ${count(total, "build")} done. Waiting to ${joinWords(running, 1)}`);
  }

  private async readCluster(options: Partial<CommonOptions<string>>, how: LoadOptions): Promise<RemoteSnapshot> {
    const { loadKubeconfig, loadSnapshot, selectContext } = await import("@rolegraph/cluster");
    const context = selectContext(loadKubeconfig(options.kubeconfig), options.context, how.hintWithoutCluster);
    const snapshot = await loadSnapshot(context, how.lists ?? "all", {
      config: how.lists === "rbac" ? undefined : (await import("@rolegraph/inputs")).configFor(["."]),
      namespaces: options.namespaces,
      withNamespaces: options.namespace !== undefined,
      timeoutSeconds: options.timeout,
      onProgress: ({ bytes, waitingFor }) =>
        this.showProgress(
          `Read ${formatMebibytes(bytes)} from ${context.name}. Waiting for ${joinWords(waitingFor, 2) || "discovery"}`,
        ),
    }).finally(() => this.showProgress(""));
    if (this.fleet) (await import("@rolegraph/runtime/fleet")).requireSomeRbac(snapshot);
    this.cluster ??= context;
    return { file: { name: context.name, takenAt: new Date().toISOString(), snapshot }, namespace: context.namespace };
  }
}
