/** Users and groups as an identity provider's API gives them. They name each other by ID, so all files are read together. */
import {
  append,
  count,
  getOrCreate,
  joinNames,
  type Member,
  type Problem,
  type Severity,
  type SourceLocation,
  unique,
} from "@rolegraph/rbac";
import { type Place, textAt } from "../text/document.ts";
import { nestingOf } from "./nesting.ts";
import { Pages } from "./pages.ts";
import { MEMBERS_PROBLEM } from "./problem.ts";
import { attribute, type DirectoryEntry, listOf, type Provider, PROVIDERS, textOf } from "./providers.ts";
import { countMembers, fileNames, inactiveInWords, type ReadList } from "./reading.ts";

/** Microsoft Graph cuts a list that it expands at this length, and gives no sign. */
const EXPANDED_AT_MOST = 20;

/** Where SCIM, Microsoft Graph and a Keycloak realm keep their entries. */
const LIST_KEYS = ["Resources", "value", "users"];

interface Known {
  readonly kind: DirectoryEntry["kind"];
  readonly names: readonly string[];
  readonly source: SourceLocation;
  isActive: boolean;
}

/** One side may be a mere reference, since its entry may be in another file. */
interface Membership {
  readonly member: Known | { readonly reference: unknown };
  readonly group: Known | { readonly reference: unknown };
  readonly source: SourceLocation;
}

type Say = (severity: Severity, source: SourceLocation, message: string) => void;

export class Directory {
  private readonly entries = { user: new Map<string, Known>(), group: new Map<string, Known>() };
  private readonly memberships: Membership[] = [];
  private readonly pages = new Pages();
  private readonly providers = new Set<Provider>();
  private readonly files = new Set<string>();
  private readonly cut: SourceLocation[] = [];
  private strangers = 0;

  /** False for a value that is of no provider. */
  add(value: unknown, file: string, place: Place): boolean {
    if (this.addEntry(value, file, place)) return true;
    const key = LIST_KEYS.find((each) => Array.isArray(attribute(value, each))) ?? "Resources";
    const [items, source] = [listOf(value, key), { file, line: place.line }];
    const added = items.map((each, index) => this.addEntry(each, file, place.at(key, index)));
    const kind = added.find(Boolean)?.kind;
    if (kind === undefined) return items.length === 0 && attribute(value, "totalResults") !== undefined;
    this.strangers += added.filter((each) => !each).length;
    this.pages.add(value, kind, source);
    const isCut = (item: unknown): boolean =>
      ["members", "memberOf", "transitiveMembers", "transitiveMemberOf"].some(
        (each) => listOf(item, each).length === EXPANDED_AT_MOST,
      );
    if (textAt(value, "@odata.context")?.includes("(") && items.some(isCut)) this.cut.push(source);
    return true;
  }

  /** Undefined if no file was a directory's. `hasOtherGroups`: another list tells who is in which group. */
  read(report: (problem: Problem) => void, hasOtherGroups: boolean): ReadList | undefined {
    const [first] = [...this.entries.user.values(), ...this.entries.group.values()];
    if (!first) return undefined;
    const say: Say = (severity, source, message) => report({ code: MEMBERS_PROBLEM, severity, source, message });
    for (const { source, message } of this.pages.missing((kind) => this.entries[kind].size))
      say("error", source, message);
    for (const source of this.cut)
      say(
        "error",
        source,
        `Microsoft Graph cuts a list under $expand at ${EXPANDED_AT_MOST}, and one here has that many. Ask for each group's members by itself.`,
      );
    const users = [...this.entries.user.values()];
    const members = this.members(say, first.source.file);
    if (!hasOtherGroups && this.memberships.length === 0)
      say("error", first.source, `This list puts nobody in any group. ${[...this.providers][0]?.hint ?? ""}`);
    const reading = [
      `${fileNames([...this.files])}, read as ${joinNames([...this.providers], 4)}, gave ${countMembers(members)}.`,
      ...inactiveInWords(users.flatMap(({ isActive, names: [name = ""] }) => (isActive ? [] : name))),
      ...(this.strangers > 0
        ? [`Ignored: ${count(this.strangers, "entry that is", "entries that are")} no user or group.`]
        : []),
    ];
    return { members, reading: reading.join(" ") };
  }

  private addEntry(value: unknown, file: string, place: Place): Known | undefined {
    for (const provider of PROVIDERS) {
      const entry = provider.read(value);
      if (!entry) continue;
      const { kind, names, id = names[0] ?? "", isActive = true, members = [], memberOf = [] } = entry;
      const source = { file, line: place.line };
      const known = getOrCreate(this.entries[kind], id, () => ({ kind, names, source, isActive }));
      known.isActive &&= isActive;
      this.providers.add(provider);
      this.files.add(file);
      const other = (reference: unknown): Membership["member"] =>
        (textOf(reference, "value") === undefined && this.addEntry(reference, file, place)) || { reference };
      for (const each of members) this.memberships.push({ member: other(each), group: known, source });
      for (const each of memberOf) this.memberships.push({ member: known, group: other(each), source });
      return known;
    }
    return undefined;
  }

  private members(say: Say, file: string): Member[] {
    const { user: users, group: groups } = this.entries;
    const idOf = (reference: unknown): string =>
      typeof reference === "string" ? reference : (textOf(reference, "value") ?? textOf(reference, "id") ?? "");
    const [lost, guessed] = [new Map<Known, string[]>(), new Map<Known, string[]>()];
    const [parents, direct] = [new Map<Known, Known[]>(), [] as (readonly [Known, Known, SourceLocation])[]];
    const named = (kind: Known["kind"], name: string, source: SourceLocation): Known =>
      // Keycloak puts a group's path into a token, or only its last part.
      getOrCreate(this.entries[kind], name, () => ({
        kind,
        source,
        isActive: true,
        names: unique([name, name.replace(/^\/(?:.*\/)?/, "")]),
      }));
    const resolve = (
      side: Membership["member"],
      own: Known,
      source: SourceLocation,
      isMember: boolean,
    ): Known | undefined => {
      if (!("reference" in side)) return side;
      const { reference } = side;
      const known = (isMember ? users.get(idOf(reference)) : undefined) ?? groups.get(idOf(reference));
      if (known) return known;
      const display = typeof reference === "string" ? reference : textOf(reference, "display");
      if (display === undefined || (isMember && textOf(reference, "type") === "Group"))
        return void append(lost, own, idOf(reference));
      if (isMember && typeof reference !== "string") append(guessed, own, display);
      return named(isMember ? "user" : "group", display, source);
    };
    const listed = [...users.values()];
    for (const each of this.memberships) {
      const own = ("reference" in each.member ? each.group : each.member) as Known;
      const [member, group] = [
        resolve(each.member, own, each.source, true),
        resolve(each.group, own, each.source, false),
      ];
      if (member?.kind === "group" && group) append(parents, member, group);
      else if (member && group) direct.push([member, group, each.source]);
    }
    for (const [
      {
        kind,
        names: [name = ""],
        source,
      },
      ids,
    ] of lost) {
      const [noun, list] = kind === "group" ? ["member", "Users"] : ["group", "Groups"];
      const { length } = unique(ids);
      say(
        "error",
        source,
        `The ${kind} ${name} has ${count(length, noun)} known only by ID, which ${length === 1 ? "was" : "were"} left out. Give the export of /${list} too.`,
      );
    }
    for (const [
      {
        names: [name = ""],
        source,
      },
      names,
    ] of guessed)
      say(
        "warning",
        source,
        `The group ${name} has ${count(unique(names).length, "member")} named by a display name, which may not be the user name. Give the export of /Users too.`,
      );
    const withParents = nestingOf(parents, file);
    const memberOf = (
      { names: [name = "", ...otherNames], isActive }: Known,
      all: readonly Known[],
      source: SourceLocation,
    ): Member | [] => {
      const otherGroups = all.flatMap(({ names }) => names.slice(1).map((other) => ({ name: other })));
      const own = { name, groups: all.flatMap(({ names }) => names.slice(0, 1)), source };
      return isActive
        ? { ...own, ...(otherNames.some(Boolean) && { otherNames }), ...(otherGroups.length > 0 && { otherGroups }) }
        : [];
    };
    return [
      ...direct.flatMap(([user, group, source]) => memberOf(user, withParents(group), source)),
      ...listed.flatMap((user) => memberOf(user, [], user.source)),
    ];
  }
}
