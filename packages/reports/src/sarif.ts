import { type Completeness, earnedVerdict, EXIT_STATUS, type GateVerdict } from "@rolegraph/questions";
import {
  compareSeverities,
  type Gap,
  groupBy,
  hidingGaps,
  partialWarning,
  SEVERITIES,
  type Severity,
  shortHash,
  type SourceLocation,
} from "@rolegraph/rbac";
import { describeGap, describeOtherGaps } from "./verdict.ts";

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

export interface CiRule {
  readonly name: string;
  readonly title: string;
  readonly help: string;
  /** Absent where each result has its own. */
  readonly severity?: Severity;
  readonly isSecurity?: boolean;
}

export interface CiReport {
  readonly results: readonly CiResult[];
  readonly rules: readonly CiRule[];
  /** Set if the results are partial. */
  readonly warning: string | undefined;
  readonly verdict: GateVerdict;
  readonly gaps: readonly Gap[];
  /** On the gaps that do not bear on the verdict. */
  readonly note?: string;
}

export function verdictPartOf(answer: Completeness & { verdict?: GateVerdict }): Omit<CiReport, "results" | "rules"> {
  const { verdict = "pass", unread } = answer;
  return {
    warning: partialWarning(answer),
    verdict: earnedVerdict(verdict, unread),
    gaps: hidingGaps(unread),
    note: describeOtherGaps(answer) || undefined,
  };
}

/** GitHub shows 7 and above as high, 4 as medium, and below that as low. */
const SECURITY_SEVERITY = { error: "8.0", warning: "5.0", note: "2.0" } as const;

/** In SARIF's text, brackets start a link and braces a placeholder. */
function messageOf(text: string): { text: string } {
  return { text: text.replace(/[[\]\\]/g, "\\$&").replace(/[{}]/g, "$&$&") };
}

function descriptorOf({ name, title, help, severity, isSecurity }: CiRule, results: readonly CiResult[] = []): object {
  const level = severity ?? SEVERITIES.find((each) => results.some((result) => result.severity === each)) ?? "warning";
  const [shortDescription, fullDescription] = [title, help].map((text) => ({ text: text.replace(/[{}]/g, "$&$&") }));
  const properties = isSecurity
    ? { tags: ["security", "rbac"], "security-severity": SECURITY_SEVERITY[level] }
    : { tags: ["correctness", "rbac"], "problem.severity": level === "note" ? "recommendation" : level };
  return {
    id: name,
    name,
    shortDescription,
    fullDescription,
    help: fullDescription,
    defaultConfiguration: { level },
    properties,
  };
}

/** GitHub refuses a result without a file, so an object from a cluster or a pipe gets a path that is made of its name. */
function physicalLocationOf({ about, line = 1 }: CiResult, uri: string | undefined): object {
  if (uri !== undefined) return { artifactLocation: { uri }, region: { startLine: line } };
  const parts = about
    .replace(" ", "/")
    .split("/")
    .map((part) => encodeURIComponent(part.replace(/\p{Cs}/gu, "\uFFFD")).replace(/^\.{0,2}$/, "_"));
  return {
    artifactLocation: {
      uri: ["kubernetes", ...parts].join("/"),
      description: { text: "An object that is in no file." },
    },
    region: { startLine: 1 },
  };
}

const NOT_ANALYSED: CiRule = {
  name: "not-analysed",
  title: "Part of the input was not analysed",
  help: "What was not analysed may grant access, so the absence of other results proves nothing.",
  severity: "warning",
};

/** GitHub drops a whole run that is marked unsuccessful, and shows no notifications, so a partial run says so by a result. */
function unreadResults({ warning, verdict, gaps }: CiReport): CiResult[] {
  if (!warning && verdict !== "unknown") return [];
  const { file, line } = gaps.find(({ source }) => source)?.source ?? {};
  const message = warning ?? "The verdict is unknown.";
  return [
    {
      rule: NOT_ANALYSED.name,
      severity: "warning",
      about: "Rolegraph input",
      message,
      file,
      line,
      fingerprint: NOT_ANALYSED.name,
    },
  ];
}

/** `uriOf` turns a file's name into the address that SARIF wants, if there is such a file. */
export function toSarif(report: CiReport, version: string, uriOf: (file: string) => string | undefined): object {
  const { warning, verdict, gaps, note } = report;
  const unread = unreadResults(report);
  const results = [...unread, ...report.results.toSorted((a, b) => compareSeverities(a.severity, b.severity))];
  const rules = [...report.rules, ...(unread.length > 0 ? [NOT_ANALYSED] : [])];
  const seen = new Map<string, number>();
  const byRule = groupBy(results, ({ rule }) => rule);
  const driver = { name: "Rolegraph", version, rules: rules.map((rule) => descriptorOf(rule, byRule.get(rule.name))) };
  const notifications = [
    ...(warning ? [{ level: "warning", message: messageOf(warning) }] : []),
    ...gaps.map((gap) => {
      const uri = gap.source && uriOf(gap.source.file);
      const locations = uri && [
        { physicalLocation: { artifactLocation: { uri }, region: { startLine: gap.source?.line } } },
      ];
      return { level: "warning", message: messageOf(describeGap(gap)), locations };
    }),
    ...(note ? [{ level: "note", message: messageOf(note) }] : []),
  ];
  const run = {
    tool: { driver },
    invocations: [
      {
        executionSuccessful: true,
        exitCode: EXIT_STATUS[verdict],
        toolExecutionNotifications: notifications.length > 0 ? notifications : undefined,
      },
    ],
    properties: { verdict },
    results: results.map((result) => {
      const { rule, severity, about, message, file, fingerprint } = result;
      const physicalLocation = physicalLocationOf(result, file === undefined ? undefined : uriOf(file));
      // GitHub tells results apart by this key alone, and would otherwise hash the line that many of them share.
      const hash = shortHash(`${rule} ${about} ${fingerprint ?? message}`);
      seen.set(hash, (seen.get(hash) ?? 0) + 1);
      return {
        ruleId: rule,
        level: severity,
        message: messageOf(`${about}: ${message}`),
        locations: [{ physicalLocation, logicalLocations: [{ fullyQualifiedName: about }] }],
        partialFingerprints: { "rolegraph/v1": fingerprint, primaryLocationLineHash: `${hash}:${seen.get(hash) ?? 1}` },
      };
    }),
  };
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
}

/** GitHub's workflow commands, one a line. */
export function toGithubAnnotations(
  { results, warning, gaps, note }: CiReport,
  uriOf: (file: string) => string | undefined,
): string[] {
  const told = (rule: string, severity: Severity, message: string | undefined, source?: SourceLocation): CiResult[] =>
    message ? [{ rule, severity, about: "Rolegraph", message, ...source }] : [];
  const partial = [
    ...gaps.flatMap((gap) => told("not-analysed", "warning", describeGap(gap), gap.source)),
    ...told("partial", "warning", warning),
    ...told("closed-gaps", "note", note),
  ];
  return [...results, ...partial].map(({ rule, severity, about, message, file, line = 1 }) => {
    const uri = file === undefined ? undefined : uriOf(file);
    const name = uri === undefined || uri.startsWith("file:") ? file : decodeURIComponent(uri);
    const place = name === undefined ? "" : `file=${name.replace(/[%\r\n:,]/g, encodeURIComponent)},line=${line},`;
    const text = `${about}: ${message}`.replace(/[%\r\n]/g, encodeURIComponent);
    return `::${severity === "note" ? "notice" : severity} ${place}title=${rule}::${text}`;
  });
}
