import type { ManifestFile, SnapshotFile, Surroundings } from "@rolegraph/manifests";
import type { Change, Snapshot } from "@rolegraph/rbac";
import type { PathInput, RemoteSource } from "./source.ts";

export type Awaitable<Value> = Value | Promise<Value>;

/** The cluster that charts are rendered for. */
export interface RenderTarget {
  readonly namespace: string;
  readonly kubernetesVersion?: string;
}

export interface FoundInputs extends Surroundings {
  readonly files: readonly ManifestFile[];
  /** They are those of one of several clusters, which may well get nothing. */
  readonly isOneOfSeveral?: boolean;
}

export interface RemoteSnapshot {
  readonly file: SnapshotFile;
  /** The context's own namespace. */
  readonly namespace?: string;
  readonly notes?: readonly string[];
}

type RemotePorts = {
  readonly [Remote in RemoteSource as Remote["kind"]]?: (source: Remote) => Awaitable<RemoteSnapshot>;
};

/** All I/O of the resolver. A front end gives the ports that its sources need. */
export interface Ports extends RemotePorts {
  readonly defaults?: (version: string) => Awaitable<Snapshot>;
  readonly demo?: () => Awaitable<readonly ManifestFile[]>;
  readonly manifests?: (input: PathInput, target: RenderTarget) => Awaitable<FoundInputs>;
  /** Each path is one file of any format. */
  readonly files?: (paths: readonly string[]) => Awaitable<readonly ManifestFile[]>;
  readonly sharedChange?: (data: string) => Awaitable<Change>;
}

/** Work that waits for ports. It yields what they return, so that the same steps serve callers that can await and those that cannot. */
export type Steps<Result> = Generator<unknown, Result, unknown>;

export function* resultOf<Value>(pending: Awaitable<Value>): Steps<Value> {
  return (yield pending) as Value;
}

export function portOf<Name extends keyof Ports>(ports: Ports, name: Name): NonNullable<Ports[Name]> {
  const port = ports[name];
  if (port) return port;
  throw new Error(`This source needs the port "${name}".`);
}

export async function runSteps<Result>(steps: Steps<Result>): Promise<Result> {
  let step = steps.next();
  while (!step.done) step = steps.next(await step.value);
  return step.value;
}

/** For ports that return no promise. */
export function runStepsSync<Result>(steps: Steps<Result>): Result {
  let step = steps.next();
  while (!step.done) step = steps.next(step.value);
  return step.value;
}
