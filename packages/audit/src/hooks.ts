/** Helm runs the hooks of one event by weight, and waits for each Job. Argo CD does the same by wave. */
import {
  allBindingsFor,
  capitalized,
  type Declared,
  formatRef,
  type Hook,
  joinWords,
  keyOf,
  type ObjectRef,
  type Policy,
  withoutImplicitGroups,
  type Workload,
} from "@rolegraph/rbac";
import { accountOf } from "./accounts.ts";

/** These run before every ordinary object, the first time too. */
const FIRST_EVENTS = ["pre-install", "presync"];

function comesAfter(own: Hook, event: string, other: Hook | undefined): boolean {
  return other?.events.includes(event) ? other.weight > own.weight : FIRST_EVENTS.includes(event);
}

/** What a hook needs and does not have yet when it runs. What another release deploys may well be there. */
function lateObjects(policy: Policy, workload: Workload, hook: Hook, event: string): ObjectRef[] {
  const isLate = (object: Declared & { builtIn?: boolean }): boolean =>
    object.source !== undefined &&
    !object.builtIn &&
    object.source.via?.name === workload.source?.via?.name &&
    comesAfter(hook, event, object.hook);
  const account = accountOf(workload);
  const defined = policy.snapshot.serviceAccounts.filter(
    (each) => each.name !== "default" && keyOf(each) === keyOf(account),
  );
  const grants = allBindingsFor(policy, withoutImplicitGroups(account)).map(({ binding, role }) =>
    [binding, ...(role ? [role] : [])].filter(isLate),
  );
  // With one grant in time, the others may be for the account's later work.
  return [...defined.filter(isLate), ...(grants.every(({ length }) => length > 0) ? grants.flat() : [])];
}

export function hookFaultOf(policy: Policy, workload: Workload): { message: string; fix: string } | undefined {
  const { hook, kind } = workload;
  if (!hook || (kind !== "Job" && kind !== "Pod")) return undefined;
  for (const event of hook.events) {
    const late = lateObjects(policy, workload, hook, event);
    if (late.length === 0) continue;
    const [name, order] = event.endsWith("sync")
      ? [capitalized(event.replace("sync", "Sync")), "sync wave"]
      : [event, "weight"];
    return {
      message: `${formatRef(workload)} is a ${name} hook, so it runs before ${joinWords(late.map(formatRef), 4)} ${late.length > 1 ? "exist" : "exists"}. A first install hangs or fails.`,
      fix: `Give the hook an account, role and binding that are ${name} hooks of a lower ${order}.`,
    };
  }
  return undefined;
}
