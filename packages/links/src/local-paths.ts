/** Takes the folders of the sender's machine out of file names. */
import { groupBy, unique, type Declared, type Snapshot } from "@rolegraph/rbac";

const LOCAL = /^(?:[/\\~]|\.\.[/\\]|[A-Za-z]:[/\\])/;

const LOCAL_IN_NAME = /^the (?:overlay|values) (.+)$/s;

/** For each path that leads outside the working folder, its shortest end that tells the file from the others. */
function shortNames(files: readonly string[]): Map<string, string> {
  const ends = (file: string): string[] =>
    file
      .split(/[/\\]/)
      .filter((part) => part !== "" && part !== "..")
      .map((_, at, parts) => parts.slice(at).join("/"))
      .reverse();
  const uses = groupBy(files.flatMap(ends), String);
  return new Map(
    files
      .filter((file) => LOCAL.test(file))
      .map((file) => [file, ends(file).find((end) => uses.get(end)?.length === 1) ?? ends(file)[0] ?? ""]),
  );
}

export function withoutLocalPaths(snapshot: Snapshot): Snapshot {
  const { roles, bindings, serviceAccounts, namespaces, workloads, groups, memberLists, problems, gaps } = snapshot;
  const lists: readonly (readonly Declared[])[] = [
    roles,
    bindings,
    serviceAccounts,
    namespaces,
    workloads,
    snapshot.operatorObjects ?? [],
    groups ?? [],
    memberLists?.flatMap((list) => [list, ...list.members, ...(list.grants ?? [])]) ?? [],
    problems,
    gaps,
  ];
  // A message about a duplicate names the file of the object that was replaced, which may be in no list.
  const replaced = problems.flatMap(({ message }) => /defined at (.+):\d+, /.exec(message)?.[1] ?? []);
  const names = shortNames(
    unique([
      ...lists
        .flat()
        .flatMap(({ source }) =>
          [
            source?.file ?? [],
            source?.via?.source?.file ?? [],
            LOCAL_IN_NAME.exec(source?.via?.name ?? "")?.[1] ?? [],
          ].flat(),
        ),
      ...replaced,
    ]),
  );
  if (names.size === 0) return snapshot;
  const shorten = (message: string): string =>
    [...names].reduce((text, [path, name]) => text.replaceAll(path, () => name), message);
  const moved = <Place extends { readonly file: string }>(place: Place): Place => ({
    ...place,
    file: names.get(place.file) ?? place.file,
  });
  const renamed = <Item extends Declared>(item: Item): Item => {
    const { source } = item;
    const via = source?.via && {
      name: shorten(source.via.name),
      source: source.via.source && moved(source.via.source),
    };
    return source ? { ...item, source: { ...moved(source), via } } : item;
  };
  return {
    ...snapshot,
    roles: roles.map(renamed),
    bindings: bindings.map(renamed),
    serviceAccounts: serviceAccounts.map(renamed),
    namespaces: namespaces.map(renamed),
    workloads: workloads.map(renamed),
    operatorObjects: snapshot.operatorObjects?.map(renamed),
    groups: groups?.map(renamed),
    memberLists: memberLists?.map((list) => ({
      ...renamed(list),
      members: list.members.map(renamed),
      grants: list.grants?.map(renamed),
    })),
    gaps: gaps.map((gap) => ({ ...renamed(gap), reason: shorten(gap.reason) })),
    problems: problems.map((problem) => ({ ...renamed(problem), message: shorten(problem.message) })),
  };
}
