/** Loads a chart with its dependencies, whether they are folders, packed, or elsewhere in the repository. */
import path from "node:path";
import { dig, digestOf, LIMITS, readSettings, textAt } from "@rolegraph/manifests";
import { getOrCreate } from "@rolegraph/rbac";
import { entriesIn, exists, realPathIfAny } from "../../disk.ts";
import { causeOf } from "../../file-errors.ts";
import { isInertName } from "../../file-kinds.ts";
import { lfsDigestAt } from "../../git/withheld.ts";
import type { FindRemote, Remote } from "../../remote/cache.ts";
import { bytesIn, isWithin, relativePath, textOfBytes, type Tree } from "../../tree.ts";
import { walk, type WalkedFile } from "../../walk.ts";
import { unpackChart } from "./archive.ts";
import { parseTemplates, type Template } from "./template.ts";

const MAX_DEPTH = 10;
const MAX_CHARTS = 500;

export interface ChartFile {
  /** Absent in a packed chart. */
  readonly real?: string;
  bytes(): Buffer;
}

export interface Dependency {
  readonly name: string;
  /** Under which its values stand. */
  readonly key: string;
  readonly entry: unknown;
  /** From the lock file, or else as it is asked for. */
  readonly version: string;
  readonly repository: string;
  readonly file: string;
  readonly line: number;
}

export interface Chart {
  readonly name: string;
  /** Below the outermost chart's folder, with a slash at its end. Empty for that chart. */
  readonly folder: string;
  readonly metadata: unknown;
  readonly values: unknown;
  /** By their paths in the chart, without those of its subcharts. */
  readonly files: ReadonlyMap<string, ChartFile>;
  /** By the same paths. */
  readonly templates: ReadonlyMap<string, readonly [Template, ...Template[]]>;
  readonly dependencies: readonly Dependency[];
  readonly subcharts: readonly Chart[];
  readonly missing: readonly Dependency[];
  /** Whether it was put together from files that git ignores. */
  readonly isFetched: boolean;
}

type Files = Map<string, ChartFile>;

export const textOfFile = (file: ChartFile | undefined): string => (file ? textOfBytes(file.bytes()) : "");

export const settingsOfFile = (file: ChartFile | undefined): unknown => settingsIn(textOfFile(file));

/** The text itself if it cannot be parsed, so that a change to it still shows. */
export function settingsIn(text: string): unknown {
  const { document, problems } = readSettings(text);
  return document?.value ?? (problems.length > 0 ? text : undefined);
}

export function chartsIn(chart: Chart): Chart[] {
  return [chart, ...chart.subcharts.flatMap(chartsIn)];
}

export function remoteOf({ repository, name, version }: Dependency): Remote | undefined {
  return /^(?:https?|oci):\/\//.test(repository) ? { kind: "chart", repository, name, version } : undefined;
}

function dependenciesIn(files: Files): Dependency[] {
  const listIn = (value: unknown): unknown[] => [dig(value, "dependencies") ?? []].flat();
  const locked = listIn(settingsOfFile(files.get("Chart.lock") ?? files.get("requirements.lock")));
  return ["Chart.yaml", "requirements.yaml"].flatMap((file) => {
    const { document } = readSettings(textOfFile(files.get(file)));
    return listIn(document?.value).map((entry, index) => {
      const name = textAt(entry, "name") ?? "";
      const pinned = locked.find((each) => textAt(each, "name") === name) ?? entry;
      const line = document?.place.at("dependencies", index).line ?? 1;
      const [version, repository] = [textAt(pinned, "version") ?? "", textAt(entry, "repository") ?? ""];
      return { name, key: textAt(entry, "alias") || name, entry, version, repository, file, line };
    });
  });
}

export class ChartLoader {
  /** What keeps the chart from being rendered, with what a gap must hold of it. */
  readonly faults: { readonly reason: string; readonly content: string }[] = [];
  private unpackedBytes = 0;
  private charts = 0;

  /** Without `find`, no remote dependency is at hand. */
  constructor(
    private readonly tree: Tree,
    private readonly find?: FindRemote,
  ) {}

  load(folder: string): Chart {
    this.borrowDependencies(folder);
    return this.chartOf(this.filesIn(folder), "", folder, false);
  }

  /** Undefined, with a fault, if the archive is damaged. */
  loadArchive(file: string): Chart | undefined {
    const files = this.unpack(bytesIn(file));
    return files.size > 0 ? this.chartOf(files, "", undefined, false) : undefined;
  }

  /** Git seldom holds fetched dependencies. The working tree's serve for a revision, if it asks for the same ones. */
  private borrowDependencies(folder: string): void {
    const present = this.tree.workingPathOf?.(folder);
    if (present === undefined || !exists(path.join(present, "charts"))) return;
    const wantedIn = (chart: string): Dependency[] => {
      const names = ["Chart.yaml", "requirements.yaml", "Chart.lock", "requirements.lock"].filter(
        (name) => exists(path.join(folder, name)) && exists(path.join(chart, name)),
      );
      return dependenciesIn(new Map(names.map((name) => [name, { bytes: () => bytesIn(path.join(chart, name)) }])));
    };
    const identityOf = ({ name, version, repository }: Dependency): string => [name, version, repository].join(" ");
    const earlier = new Set(wantedIn(folder).map(identityOf));
    const changed = wantedIn(present).filter((each) => !earlier.has(identityOf(each)));
    for (const { name: entry } of entriesIn(path.join(present, "charts")))
      if (!changed.some(({ name }) => entry === name || entry.startsWith(`${name}-`)))
        this.tree.borrow?.(path.join(folder, "charts", entry));
  }

  private filesIn(folder: string): Files {
    const { tree } = this;
    const isLocal = ({ path: file, real }: WalkedFile): boolean =>
      tree.isCompared &&
      !tree.isIgnored(folder) &&
      !isWithin(path.join(folder, "charts"), file) &&
      tree.isIgnored(real);
    const { files, gaps } = walk(folder, tree, (entry) => (isLocal(entry) ? { reason: "git ignores it" } : undefined));
    const nameOf = (file: string): string => relativePath(folder, file);
    const isNeeded = (name: string): boolean =>
      /^(?:templates|charts|crds)(?:\/|$)|^(?:Chart|values)\.yaml$/.test(name);
    for (const { path: file, reason, content } of gaps)
      if (isNeeded(nameOf(file))) this.faults.push({ reason: `of ${nameOf(file)}, ${reason}`, content });
    return new Map(
      files.map(({ path: file, real }) => {
        let bytes: Buffer | undefined;
        return [nameOf(file), { real, bytes: () => (bytes ??= this.read(real, nameOf(file))) }];
      }),
    );
  }

  private read(file: string, name: string): Buffer {
    try {
      const digest = lfsDigestAt(file);
      if (digest && !isInertName(file)) this.faults.push({ reason: `${name} is a Git LFS pointer`, content: digest });
      return bytesIn(file);
    } catch (error) {
      this.faults.push({ reason: `${name} cannot be read: ${causeOf(error)}`, content: name });
      return Buffer.alloc(0);
    }
  }

  private unpack(archive: Buffer): Files {
    const files = [...(unpackChart(archive, LIMITS.fileBytes - this.unpackedBytes) ?? [])];
    for (const [, { length }] of files) this.unpackedBytes += length;
    if (files.length === 0)
      this.faults.push({
        reason: "a packed chart is damaged, or too large",
        content: digestOf(archive.toString("base64")),
      });
    return new Map(files.map(([name, bytes]) => [name, { bytes: () => bytes }]));
  }

  /** The folder of a `file://` dependency. */
  private sourceOf({ repository }: Dependency, from: string | undefined): string | undefined {
    if (from === undefined || !repository.startsWith("file://")) return undefined;
    const real = realPathIfAny(path.resolve(from, repository.slice("file://".length)));
    const isInside = real !== undefined && (this.tree.root === undefined || isWithin(this.tree.root, real));
    return isInside && exists(path.join(real, "Chart.yaml")) ? real : undefined;
  }

  private chartOf(all: Files, folder: string, onDisk: string | undefined, isFetched: boolean): Chart {
    const files: Files = new Map();
    const entries = new Map<string, Files>();
    for (const [name, file] of all) {
      // Helm passes over the entries of charts/ that start so.
      const [, entry, rest] = /^charts\/([^_./][^/]*)\/(.+)$/s.exec(name) ?? [];
      if (entry && rest && all.has(`charts/${entry}/Chart.yaml`))
        getOrCreate(entries, entry, (): Files => new Map()).set(rest, file);
      else files.set(name, file);
    }
    const dependencies = dependenciesIn(files);
    const subcharts: Chart[] = [];
    const add = (own: Files, entry: string, from: string | undefined, fetched: boolean): void => {
      if (!own.has("Chart.yaml")) return;
      if (folder.split("/").length > 2 * MAX_DEPTH || ++this.charts > MAX_CHARTS)
        return void this.faults.push({ reason: "its dependencies form a circle, or are too many", content: entry });
      let place = `${folder}charts/${entry.replace(/^[_.]|[^\w.-]/g, "x")}/`;
      while (subcharts.some((each) => each.folder === place)) place = place.replace(/\/$/, "+/");
      subcharts.push(this.chartOf(own, place, from, isFetched || fetched));
    };
    const nameIn = (own: Files): string => textAt(settingsOfFile(own.get("Chart.yaml")), "name") ?? "chart";
    const isIgnored = (file: ChartFile | undefined): boolean =>
      file?.real !== undefined && this.tree.isIgnored(file.real);

    for (const [entry, own] of entries)
      add(own, entry, onDisk && path.join(onDisk, "charts", entry), isIgnored(own.get("Chart.yaml")));
    for (const [name, file] of files) {
      if (!/^charts\/[^_./][^/]*\.tgz$/.test(name)) continue;
      const own = this.unpack(file.bytes());
      // An archive that was made from a folder of the repository may be older than that folder.
      const isStale =
        isIgnored(file) && dependencies.some((each) => each.name === nameIn(own) && this.sourceOf(each, onDisk));
      if (!isStale) add(own, nameIn(own), undefined, isIgnored(file));
    }
    const isMissing = ({ name }: Dependency): boolean => !subcharts.some((each) => each.name === name);
    for (const dependency of dependencies) {
      if (!isMissing(dependency)) continue;
      const source = this.sourceOf(dependency, onDisk);
      if (source !== undefined) add(this.filesIn(source), dependency.name, source, false);
      const remote = remoteOf(dependency);
      const archive = remote && this.find?.(remote);
      if (archive !== undefined) add(this.unpack(bytesIn(archive)), dependency.name, undefined, true);
    }
    const templates = [...files].filter(([name]) => name.startsWith("templates/"));
    return {
      name: nameIn(files),
      folder,
      metadata: settingsOfFile(files.get("Chart.yaml")),
      values: settingsOfFile(files.get("values.yaml")),
      files,
      templates: new Map(templates.map(([name, file]) => [name, parseTemplates(folder + name, textOfFile(file))])),
      dependencies,
      subcharts,
      missing: dependencies.filter(isMissing),
      isFetched,
    };
  }
}
