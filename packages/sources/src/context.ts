/** What a server says about its contexts, beside the answers to questions. */
import type { Progress } from "@rolegraph/audit";
import type { Identity } from "@rolegraph/rbac";

export interface ContextInfo {
  readonly name: string;
  readonly kind: "cluster" | "files" | "demo";
  readonly current: boolean;
  readonly namespace: string;
  /** The same for every kubeconfig that points at this cluster. */
  readonly fingerprint?: string;
  /** The server has a history, in which this context may be. */
  readonly hasHistory?: boolean;
}

export interface ContextList {
  readonly items: readonly ContextInfo[];
  readonly shortLinks: boolean;
  /** Who is signed in, on a server that answers each viewer by their own rights. */
  readonly viewer?: Identity;
}

/** An RFC 9457 problem, with the next step to take. */
export interface ProblemDetails {
  readonly title: string;
  readonly status: number;
  readonly detail: string;
  readonly hint: string;
}

/** Sent as a server-sent event whenever any of it changes. */
export interface ContextStatus {
  /** Changes whenever an answer might. */
  readonly revision: string;
  /** Set while the cluster cannot be followed, and answers come from the last data. */
  readonly stale?: { readonly since: string; readonly detail: string; readonly hint: string };
  /** Watching is forbidden, so changes arrive late. */
  readonly polled?: boolean;
  /** Set in events while a long audit runs. */
  readonly progress?: Progress;
}
