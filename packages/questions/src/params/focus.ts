import type { Policy } from "@rolegraph/rbac";
import type { Focus } from "@rolegraph/sources";
import { identityFrom } from "./common.ts";
import { findRole } from "./lookup.ts";

export function roleFocus(policy: Policy, params: { role: string; namespace?: string }): Focus {
  return { kind: "role", role: findRole(policy, params) };
}

export function identityFocus(_: Policy, params: { user?: string; group?: readonly string[] }): Focus {
  return { kind: "identity", identity: identityFrom(params) };
}
