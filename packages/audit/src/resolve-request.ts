import {
  adviceOnVerb,
  closest,
  formatResource,
  isSpecialVerb,
  joinWords,
  realRequest,
  roleBindingScope,
  STANDARD_VERBS,
  unique,
  UserError,
  type Catalog,
  type Policy,
  type Request,
  type ResourceRequest,
} from "@rolegraph/rbac";
import { serves } from "./api-names.ts";

export interface TypedRequest {
  readonly verb: string;
  /** In kubectl's notation: `RESOURCE[.GROUP][/NAME]` or `/url`. */
  readonly resource: string;
  readonly subresource?: string;
  readonly name?: string;
  readonly namespace?: string;
}

export interface ResolvedRequest {
  readonly request: Request;
  /** Where the request differs from what was typed, or may not be what was meant. */
  readonly notes: readonly string[];
}

/** The request that a real client would make for what the user typed. */
export function resolveRequest(policy: Policy, asked: TypedRequest): ResolvedRequest {
  const { verb, subresource, namespace } = asked;
  if (asked.resource.startsWith("/")) {
    if (subresource) throw new UserError("A URL has no subresource.", "Leave the subresource out.");
    return { request: { verb, path: asked.resource }, notes: [] };
  }
  const [type = "", ...rest] = asked.resource.split("/");
  const name = asked.name ?? (rest.join("/") || undefined);
  const notes: string[] = [];
  const typed = { verb, ...resolve(policy, type, notes), subresource, name, namespace };
  const request = realRequest(policy.catalog, typed);
  return { request, notes: [...notes, ...notesOn(policy, typed, request)] };
}

function resolve(policy: Policy, type: string, notes: string[]): { group: string; resource: string } {
  const { catalog } = policy;
  const [word = "", ...parts] = type.split(".");
  const called = catalog.called(word);
  const given = parts.join(".");
  const group = parts.length > 1 && /^v\d+((alpha|beta)\d+)?$/.test(parts[0] ?? "") ? parts.slice(1).join(".") : given;
  const known =
    parts.length === 0
      ? called[0]
      : (called.find((each) => each.group === group) ?? called.find((each) => each.group.startsWith(`${group}.`)));
  if (known) return { group: known.group, resource: known.name };
  if (word === "*" || group === "*") return { group, resource: word };

  const written = resourcesInRules(policy, word).filter((each) => parts.length === 0 || each.group === group);
  const [only] = written;
  if (only && written.length === 1 && (parts.length === 0 || only.resource !== word)) {
    notes.push(
      `${type} is not a known resource. It was read as ${formatResource(only.group, only.resource)}, which rules name.`,
    );
    return only;
  }
  const names = catalog.resources.map((each) => (parts.length > 0 ? formatResource(each.group, each.name) : each.name));
  const meant =
    written.length > 1
      ? joinWords(
          written.map((each) => formatResource(each.group, each.resource)),
          4,
          "or",
        )
      : closest(type, names);
  notes.push(`${type} is not a known resource, so it was taken as typed.${meant ? ` Did you mean ${meant}?` : ""}`);
  return { group, resource: word };
}

/** Short names of resources that no catalogue here has: retired ones, and OpenShift's. */
const SHORT_NAMES = new Map(
  Object.entries({
    psp: "podsecuritypolicies",
    scc: "securitycontextconstraints",
    dc: "deploymentconfigs",
    bc: "buildconfigs",
    is: "imagestreams",
    csv: "clusterserviceversions",
  }),
);

/** The resources that rules name and that this plural, singular, kind or short name stands for. */
function resourcesInRules({ snapshot }: Policy, word: string): { group: string; resource: string }[] {
  const lower = word.toLowerCase();
  for (const resource of unique([
    word,
    lower,
    SHORT_NAMES.get(lower) ?? lower,
    `${lower}s`,
    `${lower}es`,
    lower.replace(/y$/, "ies"),
  ])) {
    const rules = snapshot.roles.flatMap((role) => role.rules.filter((rule) => rule.resources?.includes(resource)));
    const groups = unique(rules.flatMap((rule) => rule.apiGroups ?? [])).filter((group) => group !== "*");
    // Roles for old clusters name the retired group beside the present one.
    const present = groups.length > 1 ? groups.filter((group) => group !== "extensions") : groups;
    if (present.length > 0) return present.map((group) => ({ group, resource }));
  }
  return [];
}

/** After the slash may come a subresource or a name, and one is easily mistyped or taken for the other. */
function notesOnSubresource(catalog: Catalog, { group, resource, subresource, name }: ResourceRequest): string[] {
  const word = subresource ?? name;
  if (!word || !catalog.find(group, resource) || serves(catalog, group, `${resource}/${word}`)) return [];
  const own = catalog
    .inGroup(group)
    .flatMap((each) => (each.name.startsWith(`${resource}/`) ? each.name.slice(resource.length + 1) : []));
  const meant = own.find((each) => `${each}s` === word) ?? closest(word, own);
  if (!subresource) return meant ? [`"${word}" was taken as a name. Did you mean --subresource ${meant}?`] : [];
  const advice = meant
    ? `Did you mean ${resource}/${meant}?`
    : `To ask about an object called ${word}, give that as the name.`;
  return [`${resource} has no subresource "${word}", so no real request looks like this one. ${advice}`];
}

function notesOn({ catalog }: Policy, typed: ResourceRequest, real: ResourceRequest): string[] {
  const { verb, group, resource, subresource, name } = typed;
  const notes: string[] = [];
  if (verb !== verb.toLowerCase())
    notes.push(`Verbs are case-sensitive, and real requests use lower case: ${verb.toLowerCase()}.`);
  else if (verb !== "*" && !STANDARD_VERBS.includes(verb) && !isSpecialVerb(verb)) {
    const { advice = "Only a wildcard, or a rule with that very word, allows this verb." } = adviceOnVerb(
      verb,
      STANDARD_VERBS,
    );
    notes.push(`Kubernetes itself never asks about the verb "${verb}". ${advice}`);
  }
  if (roleBindingScope(catalog, typed) === "own-namespace") {
    if (!name && typed.namespace)
      notes.push(
        `Without a name this asks about every Namespace. A RoleBinding in ${typed.namespace} can allow the request for that one Namespace: give ${typed.namespace} as the name.`,
      );
  } else if (typed.namespace && !real.namespace) {
    notes.push(
      `${formatResource(group, resource)} are cluster-scoped: this request has no namespace, and no RoleBinding allows it.`,
    );
  }
  notes.push(...notesOnSubresource(catalog, typed));
  if (name && !subresource && catalog.find(group, `${resource}/${name}`)) {
    notes.push(`"${name}" was taken as a name, as kubectl does. For the subresource, use --subresource ${name}.`);
  } else if (name && !subresource && verb === "create") {
    notes.push("Only a server-side apply creates by name. A plain create carries none: ask without the name for that.");
  } else if (name && (verb === "list" || verb === "watch")) {
    notes.push(`A ${verb} carries a name only with --field-selector metadata.name=${name}.`);
  } else if (name && !real.name) notes.push(`A ${verb} carries no name.`);
  return notes;
}
