/** What Azure's data actions allow. A request is `[GROUP/]RESOURCE/ACTION`, and its subresource plays no part, but for pods/exec. */
import { type CloudRole, EVERYTHING, Glob, type PolicyRule } from "@rolegraph/rbac";
import { rulesFor, type Served } from "./requests.ts";

const ACTIONS = Object.entries({
  read: ["get", "list", "watch"],
  write: ["create", "update", "patch"],
  delete: ["delete", "deletecollection"],
});
/** The other verbs, each with the resources on which Kubernetes checks it. */
const SPECIAL = Object.entries({
  bind: /^(?:cluster)?roles$/,
  escalate: /^(?:cluster)?roles$/,
  impersonate: /^(?:users|groups|serviceaccounts|uids|userextras)$/,
  approve: /^signers$/,
});
const UNSERVED = /^(?:users|groups|uids|userextras|signers)$/;

export function rulesOfAks({ parts }: CloudRole, served: readonly Served[]): readonly PolicyRule[] {
  if (parts.some(({ permissions, excluded = [] }) => permissions.includes("*") && excluded.length === 0))
    return EVERYTHING;
  const globsOf = (patterns: readonly string[] = []): Glob[] => patterns.map((each) => new Glob(each));
  const tests = parts.map(({ permissions, excluded }) => [globsOf(permissions), globsOf(excluded)] as const);
  const allows = (action: string): boolean =>
    tests.some(
      ([given, taken]) => given.some((each) => each.matches(action)) && !taken.some((each) => each.matches(action)),
    );
  return rulesFor(served, ({ group, resource, subresources }) => {
    const path = group === "" ? resource : `${group}/${resource}`;
    const isServed = !UNSERVED.test(resource) || (group.includes(".") && !group.endsWith(".k8s.io"));
    const verbs = isServed ? ACTIONS.flatMap(([action, own]) => (allows(`${path}/${action}`) ? own : [])) : [];
    const special = SPECIAL.flatMap(([verb, on]) =>
      on.test(resource) && allows(`${path}/${verb}/action`) ? verb : [],
    );
    return [
      [resource, [...verbs, ...special]],
      ...subresources.map((name): [string, string[]] => [
        `${resource}/${name}`,
        path === "pods" && name === "exec" ? (allows("pods/exec/action") ? ["get", "create"] : []) : verbs,
      ]),
    ];
  });
}
