/** What `risks` and `escalations` share. */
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

export type AuditOptions<Format extends string = never> = CommonOptions<"wide" | "sarif" | "github" | Format> &
  GateOptions &
  BaselineOptions & { readonly builtIn?: boolean };

/** These write one file. */
export const BASELINE_EDITS = ["writeBaseline", "accept", "prune"] as const;

export function withAudit(command: Command, ...formats: readonly string[]): Command {
  command.option("--built-in", "also show what Kubernetes' own bindings give");
  return withSource(
    withOutput(
      withBaseline(withGate(withNamespacePatterns(withIdentity(command)), "never")),
      "wide",
      "sarif",
      "github",
      ...formats,
    ),
  );
}
