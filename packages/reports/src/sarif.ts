import type { Severity } from "@rolegraph/rbac";

/** A finding, risk or escalation path as CI systems take it. */
export interface CiResult {
  readonly rule: string;
  readonly severity: Severity;
  /** The object or subject, such as `ClusterRole edit`. */
  readonly about: string;
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
  readonly fingerprint?: string;
}

export interface CiReport {
  readonly results: readonly CiResult[];
  /** A description for each rule's name. */
  readonly rules: readonly (readonly [name: string, description: string])[];
  /** Set if the results are partial. */
  readonly warning: string | undefined;
}

/** `uriOf` turns a file's name into the address that SARIF wants. */
export function toSarif(
  { results, rules, warning }: CiReport,
  version: string,
  uriOf: (file: string) => string,
): object {
  const driver = { name: "Rolegraph", version, rules: rules.map(([id, text]) => ({ id, shortDescription: { text } })) };
  const run = {
    tool: { driver },
    invocations: [
      {
        executionSuccessful: !warning,
        toolExecutionNotifications: warning && [{ level: "warning", message: { text: warning } }],
      },
    ],
    results: results.map(({ rule, severity, about, message, file, line, fingerprint }) => {
      const physicalLocation =
        file === undefined ? undefined : { artifactLocation: { uri: uriOf(file) }, region: { startLine: line } };
      return {
        ruleId: rule,
        level: severity,
        // Brackets start a link in SARIF's text.
        message: { text: `${about}: ${message}`.replace(/[[\]\\]/g, "\\$&") },
        locations: [{ physicalLocation, logicalLocations: [{ fullyQualifiedName: about }] }],
        partialFingerprints: fingerprint === undefined ? undefined : { "rolegraph/v1": fingerprint },
      };
    }),
  };
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
}

/** GitHub's workflow commands, one a line. */
export function toGithubAnnotations({ results, warning }: CiReport): string[] {
  const partial: CiResult[] = warning
    ? [{ rule: "partial", severity: "warning", about: "Rolegraph", message: warning }]
    : [];
  return [...results, ...partial].map(({ rule, severity, about, message, file, line = 1 }) => {
    const place = file === undefined ? "" : `file=${file.replace(/[%\r\n:,]/g, encodeURIComponent)},line=${line},`;
    const text = `${about}: ${message}`.replace(/[%\r\n]/g, encodeURIComponent);
    return `::${severity === "note" ? "notice" : severity} ${place}title=${rule}::${text}`;
  });
}
