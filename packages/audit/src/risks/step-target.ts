import type { Role, Subject } from "@rolegraph/rbac";

/** Where an escalation step leads. */
export type StepTarget =
  /** `cluster-admin`, or one of the ends, which are not chained further. */
  | { readonly type: "target"; readonly name: string }
  /** `isBorrowed`: somebody else acts under the name, and so lacks what EKS gives its principal. */
  | { readonly type: "subject"; readonly subject: Subject; readonly isBorrowed?: boolean }
  /** The service accounts of one namespace or of all: any name, those that exist, or those that pods run as. */
  | {
      readonly type: "accounts";
      readonly which: "any" | "existing" | "running";
      readonly namespace: string | undefined;
    }
  /** Any user; with `groups` also any group but system:masters, and any account. */
  | { readonly type: "anyone"; readonly groups: boolean }
  | { readonly type: "role"; readonly role: Role; readonly namespace: string | undefined };
