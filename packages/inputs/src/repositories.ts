/** Reads the paths of one command, each side once, and gives each cluster its part. */
import type { ManifestFile } from "@rolegraph/manifests";
import { getOrCreate, joinWords, UserError } from "@rolegraph/rbac";
import type { FoundInputs, PathInput, RenderTarget } from "@rolegraph/sources";
import { type Layout, layoutOf, ONE_CLUSTER } from "./clusters/layout.ts";
import { type Pairing, select } from "./clusters/select.ts";
import { readRepository } from "./collect.ts";
import { storedPathOf } from "./disk.ts";
import type { InputPath } from "./expanders/expander.ts";
import { repositoryOf, Revision } from "./git/revision.ts";
import type { LocalFiles } from "./local-files.ts";
import type { ReadPaths, Repository } from "./repository.ts";
import type { Toolbox } from "./toolbox.ts";

interface Side {
  readonly readings: Map<string, Promise<Repository>>;
  /** With the side that it is compared with, the earlier first. */
  sides: readonly PathInput[];
}

const keyOf = ({ context: _context, mayLackContext: _mayLack, planSide: _planSide, ...input }: PathInput): string =>
  JSON.stringify(input);

export class Repositories {
  private readonly sides = new Map<string, Side>();
  private readonly texts = new Map<string, ManifestFile | Promise<ManifestFile>>();
  private readonly layouts = new Map<string, Layout>();

  constructor(
    private readonly files: LocalFiles,
    readonly toolbox: Toolbox,
  ) {}

  /** The names of the clusters of one input, or of the two sides of a change. None for a repository of one cluster. */
  async contextsOf(sides: readonly PathInput[], target: RenderTarget): Promise<readonly string[]> {
    for (const input of sides) this.sideOf(input).sides = sides;
    return (await this.layoutOf(sides, target)).contexts;
  }

  /** Of each reading so far that has succeeded. */
  async readPaths(): Promise<ReadPaths[]> {
    const readings = await Promise.allSettled([...this.sides.values()].flatMap((side) => [...side.readings.values()]));
    return readings.flatMap((each) => (each.status === "fulfilled" ? each.value.restsOn : []));
  }

  async manifests(input: PathInput, target: RenderTarget): Promise<FoundInputs> {
    const { context, mayLackContext } = input;
    const { sides } = this.sideOf(input);
    const own = await this.read(input, target);
    const isAfter = sides.length > 1 && keyOf(sides[1] ?? input) === keyOf(input);
    const opposite = sides[isAfter ? 0 : 1];
    const pairing: Pairing | undefined = opposite && { other: await this.read(opposite, target), isAfter };
    const layout = context === undefined && !pairing ? ONE_CLUSTER : await this.layoutOf(sides, target);
    const { contexts } = layout;
    if (context === undefined || contexts.includes(context)) return select(own, layout, context, pairing);
    if (mayLackContext) return select(own, layout, undefined, pairing);
    if (contexts.length > 0)
      throw new UserError(
        `The manifests have no cluster "${context}".`,
        `Their clusters are ${joinWords(contexts, 20)}.`,
        "not-found",
      );
    throw new UserError(
      "Both manifests and a context are given, and the manifests are of one cluster.",
      `Add --base cluster to lay the manifests over that cluster, or drop one.${own.awaitsRender ? " With --render they may show several." : ""}`,
    );
  }

  /** A file that a change leaves alone is read once for both sides, and a pipe once whatever it is rendered for. */
  private async textOf(file: InputPath): Promise<ManifestFile> {
    const { name, text } = await getOrCreate(this.texts, storedPathOf(file.path), () => this.files.text(file));
    return { name: file.path === "-" ? name : file.name, text, root: file.root };
  }

  private sideOf(input: PathInput): Side {
    return getOrCreate(this.sides, keyOf(input), () => ({ readings: new Map(), sides: [input] }));
  }

  private async layoutOf(sides: readonly PathInput[], target: RenderTarget): Promise<Layout> {
    // Side by side, so that the one's builds run while the other waits for its own.
    const all = await Promise.all(sides.map((input) => this.read(input, target)));
    return getOrCreate(this.layouts, JSON.stringify([sides.map(keyOf), sides[0]?.render && target]), () =>
      layoutOf([...new Set(all)]),
    );
  }

  private read(input: PathInput, target: RenderTarget): Promise<Repository> {
    const { readings } = this.sideOf(input);
    const { files, toolbox } = this;
    return getOrCreate(readings, JSON.stringify([input.render && target]), async () => {
      const { paths, values = [], revision: ref, render } = input;
      const repository = ref === undefined ? "" : repositoryOf(paths[0] ?? ".");
      // What Flux or Argo CD deploys may lie anywhere.
      const wanted = render ? [] : [...paths, ...values];
      const revision =
        ref === undefined ? undefined : new Revision(ref, repository, toolbox.workingTree(repository, true), wanted);
      try {
        return await readRepository(input, target, revision, toolbox, {
          text: (file) => this.textOf(file),
          take: (bytes, file) => files.take(bytes, file),
        });
      } finally {
        revision?.remove();
      }
    });
  }
}
