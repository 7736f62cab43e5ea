/** What `risks` and `escalations` share. */
import { dropsInput } from "@rolegraph/manifests";
import { type GateVerdict, reaches } from "@rolegraph/questions";
import type { Severity } from "@rolegraph/rbac";
import type { State } from "@rolegraph/sources";
import { Command } from "commander";
import { type BaselineOptions, withBaseline } from "./baseline.ts";
import {
  type CommonOptions,
  type GateOptions,
  withGate,
  withIdentity,
  withNamespacePatterns,
  withOutput,
  withSource,
} from "./options.ts";

export type AuditOptions = CommonOptions<"wide" | "sarif" | "github"> &
  GateOptions &
  BaselineOptions & { readonly builtIn?: boolean };

/** These write one file. */
export const BASELINE_EDITS = ["writeBaseline", "accept", "prune"] as const;

export function withAudit(command: Command): Command {
  command.option("--built-in", "also show what Kubernetes' own bindings give");
  return withSource(
    withOutput(
      withBaseline(withGate(withNamespacePatterns(withIdentity(command)), "never")),
      "wide",
      "sarif",
      "github",
    ),
  );
}

/** With --fail-on, an invalid object keeps the gate from passing too: once mended, the object may open a risk. */
export function auditVerdict(
  found: readonly Severity[],
  { failOn }: GateOptions,
  { policy }: State,
): GateVerdict | undefined {
  if (reaches(found, failOn)) return "fail";
  return failOn !== "never" && policy.snapshot.problems.some(dropsInput) ? "unknown" : undefined;
}
