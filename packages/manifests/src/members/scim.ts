/** SCIM Users and Groups, alone or in list responses. A group names its members by ID, so all files are read together. */
import { count, type Member, type Problem, type Severity, type SourceLocation } from "@rolegraph/rbac";
import { isRecord, Place } from "../text/document.ts";
import { MEMBERS_PROBLEM } from "./problem.ts";

interface Resource {
  readonly value: unknown;
  readonly source: SourceLocation;
}

/** SCIM's attribute names have no letter case. */
function attribute(value: unknown, name: string): unknown {
  return isRecord(value)
    ? (value[name] ?? Object.entries(value).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1])
    : undefined;
}

function textOf(value: unknown, name: string): string | undefined {
  const found = attribute(value, name);
  return typeof found === "number" ? String(found) : typeof found === "string" && found !== "" ? found : undefined;
}

function listOf(value: unknown, name: string): readonly unknown[] {
  return [attribute(value, name) ?? []].flat();
}

export class ScimDirectory {
  private readonly users: Resource[] = [];
  private readonly groups: Resource[] = [];
  /** By kind of resource: how many the pages say that there are, and where one says so. */
  private readonly totals = new Map<Resource[], { total: number; source: SourceLocation }>();

  /** False for a value that is not SCIM. */
  add(value: unknown, file: string, place: Place): boolean {
    const source = { file, line: place.line };
    const total = attribute(value, "totalResults");
    if (attribute(value, "Resources") !== undefined || total !== undefined) {
      const resources = listOf(value, "Resources");
      resources.forEach((each, index) => this.add(each, file, place.at("Resources", index)));
      const list = this.listFor(resources[0]);
      if (list && Number(total) > resources.length) this.totals.set(list, { total: Number(total), source });
      return true;
    }
    return this.listFor(value)?.push({ value, source }) !== undefined;
  }

  members(report: (problem: Problem) => void): Member[] {
    const say = (severity: Severity, source: SourceLocation, message: string): void =>
      report({ code: MEMBERS_PROBLEM, severity, source, message });
    for (const [{ length }, { total, source }] of this.totals)
      if (length < total)
        say(
          "error",
          source,
          `This SCIM list has ${count(total, "resource")}, and the files hold ${length} of them. Give the other pages too.`,
        );
    const byId = (list: Resource[]): Map<string | undefined, unknown> =>
      new Map(list.map(({ value }) => [textOf(value, "id"), value]));
    const [users, groups] = [byId(this.users), byId(this.groups)];
    const isActive = (user: unknown): boolean => String(attribute(user, "active")).toLowerCase() !== "false";
    const listed = this.users
      .filter(({ value }) => isActive(value))
      .map(({ value, source }): Member => {
        const names = listOf(value, "groups").flatMap(
          (each) => textOf(groups.get(textOf(each, "value") ?? ""), "displayName") ?? textOf(each, "display") ?? [],
        );
        return { name: textOf(value, "userName") ?? "", groups: names, source };
      });
    const grouped = this.groups.flatMap(({ value, source }) => {
      const group = textOf(value, "displayName") ?? "";
      const [names, guessed, lost] = [new Set<string>(), new Set<string>(), new Set<string>()];
      const nested = new Set([value]);
      for (const each of nested) {
        for (const member of listOf(each, "members")) {
          const id = textOf(member, "value") ?? "";
          const display = textOf(member, "type") === "Group" ? undefined : textOf(member, "display");
          if (users.has(id)) {
            if (isActive(users.get(id))) names.add(textOf(users.get(id), "userName") ?? "");
          } else if (groups.has(id)) nested.add(groups.get(id));
          else if (display === undefined) lost.add(id);
          else guessed.add(display);
        }
      }
      if (lost.size > 0)
        say(
          "error",
          source,
          `The group ${group} has ${count(lost.size, "member")} known only by ID, who ${lost.size === 1 ? "was" : "were"} left out. Give the export of /Users too.`,
        );
      if (guessed.size > 0)
        say(
          "warning",
          source,
          `The group ${group} has ${count(guessed.size, "member")} named by a display name, which may not be the user name. Give the export of /Users too.`,
        );
      return [...names, ...guessed].map((name): Member => ({ name, groups: [group], source }));
    });
    return [...grouped, ...listed];
  }

  private listFor(value: unknown): Resource[] | undefined {
    return textOf(value, "userName") !== undefined
      ? this.users
      : textOf(value, "displayName") !== undefined
        ? this.groups
        : undefined;
  }
}
