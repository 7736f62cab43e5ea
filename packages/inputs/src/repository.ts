/** What the paths of one side of an answer hold, before it is shared out among clusters. */
import type { FoundGap, Json, ManifestFile, ParsedTexts, Surroundings } from "@rolegraph/manifests";
import type { Problem } from "@rolegraph/rbac";

/** Something that is taken on trust, such as which cluster a provider leads to. It is a gap only in a change to it. */
export interface Premise extends FoundGap {
  /** The same on both sides. */
  readonly key: string;
}

/** What one file, build, or object of Flux or Argo CD brings to a cluster. */
export interface Bundle {
  readonly files: readonly ManifestFile[];
  readonly gaps: readonly FoundGap[];
  readonly premises?: readonly Premise[];
  readonly problems?: readonly Problem[];
  /** The names of the files that went into it. */
  readonly read?: readonly string[];
  readonly ignored?: Surroundings["ignored"];
  /** The objects of Flux and Argo CD in it, which the files lack since they were followed. */
  readonly followed?: readonly Json[];
  /** The parts of the path of the folder that it is in, or from which Flux or Argo CD came to it. */
  readonly folder: readonly string[];
  readonly isBuild?: boolean;
  /** The cluster that Flux or Argo CD sends it to, if that is not their own. */
  readonly destination?: string;
  /** Where Flux or Argo CD deploys the repository: whether it does deploy this. */
  readonly standing?: "deployed" | "spare";
  /** Of a spare one: the `root` of the file that it starts from, and the texts of all its files. */
  readonly entry?: { readonly root: string; readonly texts: readonly string[] };
  /** Of a part that no build takes, as a file beside a kustomization, a component or a module: its texts, keyed as in `taken`. */
  readonly stray?: ReadonlyMap<string, string>;
  /** Those that rolegraph.yaml gives it to. */
  readonly contexts?: readonly string[];
}

/** Where a change can alter what was read: anywhere directly in one of the folders, or in one of the files. */
export interface ReadPaths {
  readonly folders: Iterable<string>;
  readonly files: Iterable<string>;
}

export interface Repository extends Pick<Surroundings, "ignore" | "operators" | "folder"> {
  readonly bundles: readonly Bundle[];
  readonly parsed: ParsedTexts;
  /** The contexts of rolegraph.yaml that get anything. Absent if it names none. */
  readonly contexts?: readonly string[];
  /** Something was not built or followed for lack of --render, so the layout does not tell where things go. */
  readonly awaitsRender: boolean;
  readonly landmarks: Landmarks;
  /** The entries whose place Flux or Argo CD has taken, with their texts. */
  readonly replaced: ReadonlyMap<string, { readonly folder: readonly string[]; readonly texts: readonly string[] }>;
  /** The texts of the parts that builds and modules take. */
  readonly taken: ReadonlyMap<string, string>;
  readonly restsOn: ReadPaths;
}

/** What is known of the folders, each as its path below what the user named. */
export interface Landmarks {
  /** The name of the folder that those paths start from. */
  readonly top: string;
  /** The folders that the user named. Two of them are never taken for two clusters. */
  readonly given: readonly string[];
  /** Those into which Flux was bootstrapped. */
  readonly flux: readonly string[];
}
