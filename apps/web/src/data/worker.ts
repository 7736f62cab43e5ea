/** Reads manifests and answers questions off the page's thread. Pasted text and audit logs go no further than this. */
import {
  bareDenials,
  editBaseline,
  onProgress,
  parseBaseline,
  readAuditLogs,
  type Usage,
  withCheckFor,
} from "@rolegraph/audit";
import { demoFiles } from "@rolegraph/demo";
import {
  decodeChange,
  decodeLinkData,
  encodeDeletion,
  linkDataOf,
  linkToChange,
  type Sender,
  type SharedView,
  shareView,
} from "@rolegraph/links";
import {
  type ChangedFile,
  type ManifestFile,
  type Operation,
  parseSnapshotFile,
  patchOf,
  rewrite,
} from "@rolegraph/manifests";
import { readExports } from "@rolegraph/clouds/exports";
import {
  ask,
  askAboutChange,
  type Inputs,
  type ParamsOf,
  type PolicyTexts,
  type QuestionName,
  requireComparison,
} from "@rolegraph/questions";
import { type Request, unique, UserError } from "@rolegraph/rbac";
import { diffComment } from "@rolegraph/reports";
import {
  draftFilesOf,
  draftOfChange,
  type Ports,
  type ResolvedSource,
  resolveSource,
  snapshotTextOf,
  type Source,
  type State,
  type StateOrComparison,
  unwrap,
  usualNamespaceOf,
} from "@rolegraph/sources";
import { expose } from "comlink";
import { passReceiptsTo } from "./receipts.ts";
import { getJson } from "./request.ts";
import { session } from "./sign-in-state.ts";
import { keepErrorDetails } from "./worker-errors.ts";

const CHUNK_BYTES = 1 << 22;

const PORTS: Ports = {
  demo: demoFiles,
  link: ({ data }) => ({ file: decodeLinkData(data) }),
  "short-link": async ({ url }) => ({ file: decodeLinkData((await getJson<{ data: string }>(url)).data) }),
  server: async ({ url }) => ({ file: parseSnapshotFile(await getJson(url)) }),
  sharedChange: decodeChange,
};

/** The page's number for a source that it has defined. */
export type SourceId = number & { readonly isSourceId: true };

const sources = new Map<SourceId, () => Promise<ResolvedSource>>();

function sourceWith(id: SourceId): () => Promise<ResolvedSource> {
  return sources.get(id) ?? (() => Promise.reject(new UserError("The input has changed.", "Try again.")));
}

/** The same function, with a source's number in the place of its first argument. */
function ofSource<Args extends unknown[], Result>(
  work: (about: StateOrComparison, ...args: Args) => Result,
): (id: SourceId, ...args: Args) => Promise<Result> {
  return async (id, ...args) => work((await sourceWith(id)()).about, ...args);
}

/** Under a Comparison, the function gets the State after. */
function ofState<Args extends unknown[], Result>(
  work: (state: State, ...args: Args) => Result,
): (id: SourceId, ...args: Args) => Promise<Result> {
  return ofSource((about, ...args: Args) => work(unwrap(about).state, ...args));
}

async function* chunksOf(file: File): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < file.size; at += CHUNK_BYTES)
    yield new Uint8Array(await file.slice(at, at + CHUNK_BYTES).arrayBuffer());
}

function commentOn(about: StateOrComparison, baseUrl: string, files?: PolicyTexts, auditLog?: Usage): string {
  const comparison = requireComparison(unwrap(about).comparison);
  const review = askAboutChange(comparison, { ...files }, { auditLog });
  return diffComment(review, linkToChange(comparison, review, baseUrl, files?.policy));
}

/** Without `texts`, in the demo's files. */
function rewriteTexts(
  operations: readonly Operation[],
  texts: readonly ManifestFile[] = demoFiles(),
): { files: readonly ChangedFile[]; patch: string; unmade: string[] } {
  const { files, unmade } = rewrite(operations, (file) => texts.find(({ name }) => name === file)?.text);
  return { files, patch: patchOf(files), unmade: unique(unmade.map(({ instead }) => instead)) };
}

const api = {
  /** With `baseId`, that source takes the place of this one's base, and is not read again. */
  define(id: SourceId, source: Source, baseId?: SourceId): void {
    const base = baseId === undefined ? undefined : sourceWith(baseId);
    const resolve = async (): Promise<ResolvedSource> =>
      resolveSource(
        base && "base" in source ? { ...source, base: { kind: "resolved", resolved: await base() } } : source,
        PORTS,
      );
    let resolved: Promise<ResolvedSource> | undefined;
    sources.set(id, () => {
      resolved ??= resolve();
      resolved.catch(() => (resolved = undefined));
      return resolved;
    });
  },
  forget: (id: SourceId): void => void sources.delete(id),
  onProgress,
  passReceiptsTo,
  setSession: (value: string | undefined): void => session.set(value),

  /** Reads a source for one answer, and keeps nothing. */
  askOnce: async (source: Source, name: QuestionName, params: ParamsOf<QuestionName>): Promise<unknown> =>
    ask((await resolveSource(source, PORTS)).about, name, params),
  readLogs: (files: readonly File[], onBytes: (bytes: number) => void): Promise<Usage> =>
    readAuditLogs(
      files.map((file) => ({ name: file.name, chunks: chunksOf(file) })),
      onBytes,
    ),

  ask: ofSource<[QuestionName, ParamsOf<QuestionName>, Inputs?], unknown>(ask),
  commentOn: ofSource(commentOn),
  draftOfChange: ofSource(draftOfChange),
  draftOf: ofState((state) => ({ files: draftFilesOf(state), defaultNamespace: usualNamespaceOf(state) })),
  encodeDeletion,
  linkDataOf: ofState(linkDataOf),
  shareView: (id: SourceId, hash: string, sender: Sender): Promise<SharedView> =>
    shareView(hash, sender, async () => (await sourceWith(id)()).about),
  snapshotTextOf: ofState(snapshotTextOf),
  withCheckFor: ofState(({ policy }, text: string, request: Request, indirect?: boolean) =>
    withCheckFor(policy, text, request, indirect),
  ),
  rewrite: rewriteTexts,
  bareDenials,
  editBaseline,
  parseBaseline,
  readMembers: readExports,
};

export type WorkerApi = typeof api;

keepErrorDetails();
expose(api);
