/** From the description of a source to a State or Comparison, for the command, the server, the browser and the library. */
import { loadDefaults } from "@rolegraph/defaults";
import { readManifests } from "@rolegraph/manifests";
import { readExports } from "@rolegraph/clouds/exports";
import { UserError } from "@rolegraph/rbac";
import { compareWithChange, type Comparison, type FolderComparison, unwrap } from "./comparison.ts";
import { foldersOf } from "./folders.ts";
import { MEMBERS_LEFT_OUT } from "./members.ts";
import { withOtherDefaults, withOtherManifests, withSameMembers } from "./pair.ts";
import {
  type Awaitable,
  portOf,
  type Ports,
  type RemoteSnapshot,
  resultOf,
  runSteps,
  runStepsSync,
  type Steps,
} from "./ports.ts";
import { proposedChange } from "./proposed-change.ts";
import { readInput } from "./read-input.ts";
import type { ReadSource, RemoteSource, ResolvedSource, Source } from "./source.ts";
import { defaultsBase, type State, stateOver, versionUnder } from "./state.ts";

const NOTHING: ReadSource = { notes: [] };

function* readRemote(source: RemoteSource, ports: Ports): Steps<ReadSource> {
  const port = portOf(ports, source.kind) as (source: RemoteSource) => Awaitable<RemoteSnapshot>;
  const { file, namespace, notes = [] } = yield* resultOf(port(source));
  return { base: file, namespace, notes };
}

function* readManifestsOver(source: Source & { kind: "manifests" }, ports: Ports): Steps<ReadSource> {
  const under = yield* read(source.base, ports);
  const manifests = yield* readInput(source, under, ports);
  const version = source.base.kind === "defaults" && "paths" in source.input ? source.base.version : undefined;
  if (version !== undefined && manifests.base && manifests.base.defaults !== version)
    throw new UserError(
      "A snapshot is among the files, and it brings its own base.",
      "Drop --defaults, or give manifests alone.",
    );
  const base = under.manifests ? (yield* indexed(under, ports)).file : under.base;
  return { ...under, base, manifests, namespace: source.defaultNamespace ?? under.namespace };
}

function* read(source: Source, ports: Ports): Steps<ReadSource> {
  switch (source.kind) {
    case "nothing":
      return NOTHING;
    case "defaults":
      return { ...NOTHING, base: defaultsBase(source.version) };
    case "demo": {
      const manifests = readManifests(yield* resultOf(portOf(ports, "demo")()));
      return { ...NOTHING, name: "demo", base: defaultsBase(source.version), manifests };
    }
    case "snapshot": {
      const { input } = source;
      const { base } = yield* readInput({ input }, NOTHING, ports);
      if (!base)
        throw new UserError(
          `${input.paths.join(", ")} is not a snapshot.`,
          "Make one with: rolegraph snapshot > FILE. To lay manifests over each cluster of a fleet, add --base cluster.",
        );
      return { ...NOTHING, base };
    }
    case "manifests":
      return yield* readManifestsOver(source, ports);
    case "members": {
      const { input } = source;
      // First, so that a wrong file is refused before a cluster is read.
      const members = readExports(
        "files" in input ? input.files : yield* resultOf(portOf(ports, "files")(input.paths)),
        source,
      );
      return { ...(yield* read(source.base, ports)), members };
    }
    case "shared-members": {
      const shared =
        source.data === undefined ? undefined : yield* readRemote({ kind: "link", data: source.data }, ports);
      return { ...(yield* read(source.base, ports)), members: shared?.base?.snapshot ?? MEMBERS_LEFT_OUT };
    }
    case "change":
    case "shared-change":
    case "comparison":
    case "resolved":
      return (yield* resolve(source, ports)).read;
    default:
      return yield* readRemote(source, ports);
  }
}

function* indexed(source: ReadSource, { defaults = loadDefaults }: Ports): Steps<State> {
  return stateOver(yield* resultOf(defaults(versionUnder(source))), source);
}

function* compare(source: Source & { kind: "comparison" }, ports: Ports): Steps<ResolvedSource> {
  const { other } = source;
  const { about, read: first } = yield* resolve(source.base, ports);
  const before = unwrap(about).state;
  const own =
    "source" in other
      ? yield* read(other.source, ports)
      : "input" in other
        ? yield* withOtherManifests(first, before, other, ports)
        : "members" in other
          ? {
              ...first,
              members: (yield* read(
                {
                  kind: "members",
                  base: { kind: "nothing" },
                  input: other.members,
                  userPrefix: other.userPrefix,
                  groupPrefix: other.groupPrefix,
                },
                ports,
              )).members,
              notes: [],
            }
          : withOtherDefaults(first, before, other.defaults);
  const second = withSameMembers(first, before, own);
  const after = yield* indexed(second, ports);
  const folders = (): Iterable<FolderComparison> =>
    foldersOf({ read: first, state: before }, { read: second, state: after });
  return {
    about: { before, after, folders: "input" in other ? folders : undefined },
    read: { ...second, notes: [...first.notes, ...second.notes] },
  };
}

function* change(source: Source & { kind: "change" | "shared-change" }, ports: Ports): Steps<ResolvedSource> {
  const { about, read: under } = yield* resolve(source.base, ports);
  const { state } = unwrap(about);
  let comparison: Comparison;
  if (source.kind === "shared-change")
    comparison = compareWithChange(state, yield* resultOf(portOf(ports, "sharedChange")(source.data)));
  else {
    const { input, defaultNamespace = under.namespace } = source;
    const manifests = input && (yield* readInput({ input, defaultNamespace }, under, ports));
    comparison = compareWithChange(state, proposedChange(state, manifests, { ...source, defaultNamespace }));
  }
  return { about: comparison, read: { base: comparison.after.file, namespace: under.namespace, notes: under.notes } };
}

function* resolve(source: Source, ports: Ports): Steps<ResolvedSource> {
  if (source.kind === "resolved") return source.resolved;
  if (source.kind === "comparison") return yield* compare(source, ports);
  if (source.kind === "change" || source.kind === "shared-change") return yield* change(source, ports);
  const own = yield* read(source, ports);
  return { about: yield* indexed(own, ports), read: own };
}

/** Throws a UserError if the source cannot be read at all. What is wrong in a part of it is in the State. */
export function resolveSource(source: Source, ports: Ports): Promise<ResolvedSource> {
  return runSteps(resolve(source, ports));
}

/** For a caller that has the defaults at hand, and whose other ports return no promise either. */
export function resolveSourceSync(source: Source, ports: Ports & Required<Pick<Ports, "defaults">>): ResolvedSource {
  return runStepsSync(resolve(source, ports));
}
