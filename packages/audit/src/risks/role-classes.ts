/** Sorts roles into classes whose members give the same escalation steps. */
import {
  allowsSomeName,
  getOrCreate,
  groupBy,
  joinResource,
  memoize,
  type Policy,
  type Role,
  unique,
} from "@rolegraph/rbac";
import { operatorPermissionsIn } from "../operators/offers.ts";
import { CAPABILITY_RULES } from "./capability-rules.ts";
import { ALIKE_REQUESTS } from "./permission.ts";
import { hasWildcard } from "./scoped-permissions.ts";

/** The requests that any rule asks about, each with the number of its list, by the resource as a role's rule spells it. */
const askedIn = memoize((policy: Policy) => {
  const asked = unique([
    ...CAPABILITY_RULES.flatMap(({ permissions }) => permissions),
    ...operatorPermissionsIn(policy),
  ]);
  const lists = unique(asked.map((request) => ALIKE_REQUESTS.get(request) ?? [request]));
  const numbered = lists.flatMap((alike, number) => alike.map((request) => ({ request, number })));
  return groupBy(numbered, ({ request }) => joinResource(request));
});

/** The class of the roles that give none of those requests, and of a role that is missing. */
export const HARMLESS = 0;

/** Undefined for a role that a rule may look at more closely: one with names, stars or feeders. */
function requestsGivenBy({ rules, selectors }: Role, asked: ReturnType<typeof askedIn>): string | undefined {
  const given: number[] = [];
  for (const rule of rules) {
    if (hasWildcard(rule)) return undefined;
    for (const resource of rule.resources ?? []) {
      if (resource.startsWith("*/")) return undefined;
      for (const { request, number } of asked.get(resource) ?? []) {
        if (!allowsSomeName(rule, request)) continue;
        if (rule.resourceNames?.length) return undefined;
        if (!given.includes(number)) given.push(number);
      }
    }
  }
  return selectors ? undefined : String.fromCharCode(...given.sort((a, b) => a - b));
}

export class RoleClasses {
  private readonly classes = new Map<Role | string | undefined, number>([
    [undefined, HARMLESS],
    ["", HARMLESS],
  ]);

  constructor(private readonly policy: Policy) {}

  of(role: Role | undefined): number {
    const { classes } = this;
    const known = classes.get(role);
    if (known !== undefined || !role) return known ?? HARMLESS;
    const found = getOrCreate(classes, requestsGivenBy(role, askedIn(this.policy)) ?? role, () => classes.size);
    classes.set(role, found);
    return found;
  }
}
