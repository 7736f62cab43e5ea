/** What a resource, as a user spells it for a check or for `derive`, stands for. */
import {
  closest,
  fitsPattern,
  formatResource,
  joinResource,
  joinWords,
  type Policy,
  type PolicyRule,
  type ResourcePattern,
  splitResource,
  unique,
} from "@rolegraph/rbac";
import { isForeign, isPartialWildcard, serves } from "../api-names.ts";

/** Whether a rule spells this resource out, under a group of which the catalogue knows nothing. */
function isNamedByRule({ snapshot, catalog }: Policy, { group, resource }: ResourcePattern): boolean {
  const names = ({ apiGroups, resources }: PolicyRule): boolean =>
    apiGroups?.includes(group) === true &&
    (resource === "*" || resources?.some((name) => splitResource(name).resource === resource) === true);
  return isForeign(catalog, group) && snapshot.roles.some(({ rules }) => rules.some(names));
}

function adviceOn({ catalog }: Policy, type: string, word: string, group: string | undefined): string {
  const spellings = catalog.resources.map((each) => formatResource(each.group, splitResource(each.name).resource));
  const [elsewhere] = group === undefined || !isForeign(catalog, group) ? catalog.called(word) : [];
  const meant = elsewhere
    ? formatResource(elsewhere.group, elsewhere.name)
    : closest(type, group === undefined ? spellings.map((each) => each.split(".")[0] ?? "") : spellings);
  if (meant) return `Did you mean ${meant}?`;
  return group === undefined
    ? `A custom resource needs its group, as in ${word}.example.com.`
    : "If it is a custom resource, give its CustomResourceDefinition too.";
}

/** Reads `RESOURCE[.GROUP][/SUBRESOURCE]`. `fault` is set for a resource that nothing knows, which `pattern` then has as typed. */
export function resolveResource(policy: Policy, text: string): { pattern: ResourcePattern; fault?: string } {
  const { catalog } = policy;
  const { resource: type, subresource } = splitResource(text.toLowerCase());
  const [word = "", ...parts] = type.split(".");
  const given =
    parts.length > 0 ? parts.join(".").replace(/^v\d+(?:(?:alpha|beta)\d+)?(?:\.|$)|^core$/, "") : undefined;
  const called = catalog.called(word).filter(({ group }) => given === undefined || given === "*" || group === given);
  const [first] = called;
  const pattern = {
    group: given ?? first?.group ?? (word === "*" ? "*" : ""),
    resource: first?.name ?? word,
    ...(subresource && { subresource }),
  };
  const refuse = (fault: string): ReturnType<typeof resolveResource> => ({ pattern, fault });

  if ([word, given ?? "", subresource ?? ""].some(isPartialWildcard))
    return refuse(`"${text}" matches nothing: a * stands for a whole resource, group or subresource.`);
  if (word === "*") {
    const isKnownGroup =
      pattern.group === "*" || catalog.inGroup(pattern.group).length > 0 || isNamedByRule(policy, pattern);
    const meant = closest(pattern.group, catalog.groups());
    if (!isKnownGroup)
      return refuse(`There is no API group "${pattern.group}".${meant ? ` Did you mean ${meant}?` : ""}`);
  } else if (!first)
    return isNamedByRule(policy, pattern)
      ? { pattern }
      : refuse(`There is no resource "${type}". ${adviceOn(policy, type, word, given)}`);
  else if (given === undefined && called.length > 1 && !catalog.builtInGroups.has(first.group))
    return refuse(
      `"${word}" is ambiguous. Write ${joinWords(
        called.map((each) => formatResource(each.group, each.name)),
        4,
        "or",
      )}.`,
    );

  if (subresource === undefined || (word === "*" && subresource === "*")) return { pattern };
  const own = catalog.resources
    .map(({ group, name }) => ({ group, ...splitResource(name) }))
    .filter((each) => fitsPattern({ ...pattern, subresource: "*" }, each));
  const names = unique(own.map((each) => each.subresource ?? ""));
  const isCustom = pattern.group !== "*" && !catalog.builtInGroups.has(pattern.group);
  const meant = names.find((each) => `${each}s` === subresource) ?? closest(subresource, names);
  const exists =
    subresource === "*"
      ? names.length > 0
      : names.includes(subresource) || serves(catalog, pattern.group, joinResource(pattern));
  if (exists || (isCustom && !meant)) return { pattern };
  return refuse(
    `${type} has no subresource "${subresource}". ${meant ? `Did you mean ${type}/${meant}?` : "The name of an object does not go after the slash."}`,
  );
}

export function formatPattern(pattern: ResourcePattern): string {
  return formatResource(pattern.group === "*" && pattern.resource === "*" ? "" : pattern.group, joinResource(pattern));
}
