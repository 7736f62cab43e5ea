import { parseSpan } from "@rolegraph/audit";
import { CURRENT_DEFAULTS, DEFAULTS_VERSIONS, minorVersionIn } from "@rolegraph/defaults";
import { dnsLabel, dnsSubdomain } from "@rolegraph/manifests";
import { type ApplyOptions, joinWords, METHODS, SEVERITIES, type Severity, severityCalled } from "@rolegraph/rbac";
import type { PathInput } from "@rolegraph/sources";
import { type Command, InvalidArgumentError, Option } from "commander";

export interface SourceOptions
  extends
    Partial<ApplyOptions>,
    Pick<
      PathInput,
      "render" | "kustomize" | "values" | "set" | "release" | "enableHelm" | "loadRestrictor" | "exclude" | "fetch"
    > {
  readonly filename?: readonly string[];
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespaces?: readonly string[];
  readonly demo?: boolean;
  /** A Kubernetes version, or false for no defaults. */
  readonly defaults?: string | false;
  readonly base?: string;
  readonly defaultNamespace?: string;
  readonly members?: readonly string[];
  readonly userPrefix?: string;
  readonly groupPrefix?: string;
  readonly at?: string;
  readonly dataDir?: string;
  readonly change?: readonly string[];
  readonly delete?: readonly string[];
  readonly allContexts?: boolean;
  readonly contexts?: string;
  readonly concurrency?: number;
  readonly timeout?: number;
}

/** The flags that several commands share. `Format` has the output formats beyond table and json. */
export interface CommonOptions<Format extends string = never> extends SourceOptions {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly as?: string;
  readonly asGroup?: string[];
  readonly auditLog?: string[];
  readonly output: "table" | "json" | Format;
}

export type IdentityOptions = Pick<CommonOptions, "as" | "asGroup">;

export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function collectList(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...value.split(",").map((each) => each.trim())];
}

function namespaceName(value: string): string {
  const fault = dnsLabel(value);
  if (fault) throw new InvalidArgumentError(`A namespace ${fault}.`);
  return value;
}

export function defaultsVersion(text: string): string {
  const version = minorVersionIn(text);
  if (version !== undefined && DEFAULTS_VERSIONS.includes(version)) return version;
  throw new InvalidArgumentError(`Rolegraph has the defaults of Kubernetes ${joinWords(DEFAULTS_VERSIONS)}.`);
}

function releaseName(value: string): string {
  const fault = dnsSubdomain(value);
  if (fault) throw new InvalidArgumentError(`A release's name ${fault}.`);
  return value;
}

function assignments(text: string, earlier?: readonly string[]): string[] {
  if (/^[^=]+=/.test(text)) return collect(text, earlier);
  throw new InvalidArgumentError("Give a key and a value, such as rbac.create=true.");
}

function positive(text: string): number {
  if (/^[1-9]\d{0,5}s?$/.test(text)) return parseInt(text);
  throw new InvalidArgumentError("Give a whole number above 0.");
}

export function withFleet(command: Command): Command {
  return command
    .optionsGroup("Fleet:")
    .option("--all-contexts", "every context of the kubeconfig, or every snapshot under -f")
    .option(
      "--contexts <patterns>",
      "only those that match, such as 'prod-*' (with commas, or repeated)",
      collectPatterns,
    )
    .option("--concurrency <number>", "how many are read at a time (default: 4)", positive)
    .option(
      "--timeout <seconds>",
      "how long to wait for a cluster (default: 30 in a fleet, and else no limit)",
      positive,
    )
    .optionsGroup("Options:");
}

/** `past`: the command can answer for a recorded state. `fleet`: it can answer for many contexts. */
export function withSource(command: Command, { past = true, fleet = true } = {}): Command {
  // A kustomization is one more of the manifests, in its place among them.
  command.on("option:kustomize", (folder: string) =>
    command.setOptionValueWithSource("filename", collect(folder, command.opts<SourceOptions>().filename), "cli"),
  );
  command
    .optionsGroup("Source:")
    .option("-f, --filename <path>", "manifests or a snapshot: a file, a folder or - (repeatable)", collect)
    .option("-k, --kustomize <folder>", "a kustomization, built with your kustomize or kubectl (repeatable)", collect)
    .option(
      "--render",
      "build charts and kustomizations with your helm, kustomize or kubectl, and follow Flux and Argo CD",
    )
    .option("--values <file>", "with --render: values for the charts (repeatable)", collect)
    .option("--set <key=value>", "with --render: a value for the charts, as in helm (repeatable)", assignments)
    .option("--release <name>", "with --render: the charts' release name (default: release-name)", releaseName)
    .option("--enable-helm", "as for kustomize: inflate the charts of helmCharts")
    .addOption(
      new Option("--load-restrictor <restriction>", "as for kustomize").choices([
        "LoadRestrictionsRootOnly",
        "LoadRestrictionsNone",
      ]),
    )
    .option("--fetch", "fetch remote charts, bases and repositories into the cache")
    .option("--exclude <glob>", "leave these paths out, such as '**/testdata/**' (repeatable)", collect)
    .option("--kubeconfig <file>", "the kubeconfig to use, instead of KUBECONFIG or ~/.kube/config")
    .option("--context <name>", "the kubeconfig's context to use or, with -f, one of the repository's clusters")
    .option("--namespaces <list>", "where to read if listing in all namespaces is forbidden", (list) =>
      list.split(",").map((each) => namespaceName(each.trim())),
    )
    .addOption(
      new Option("--demo", "use the built-in demo cluster; manifests of -f are laid over it").conflicts([
        "kubeconfig",
        "context",
      ]),
    )
    .option(
      "--defaults <version>",
      `the Kubernetes version under manifests, ${DEFAULTS_VERSIONS[0] ?? ""} to ${CURRENT_DEFAULTS} (default: ${CURRENT_DEFAULTS})`,
      defaultsVersion,
    )
    .option("--no-defaults", "leave Kubernetes' default roles and bindings out from under manifests")
    .option("--base <cluster|file>", "lay manifests over the kubeconfig's cluster or a snapshot, not over the defaults")
    .option("--default-namespace <name>", "the namespace of manifests that name none", namespaceName)
    .option(
      "--members <file>",
      "who is in which group (CSV, SCIM, aws-auth, OpenShift Groups), or what EKS, GKE or AKS grants (repeatable)",
      collect,
    )
    .option(
      "--user-prefix <text>",
      "what the cluster puts before the user names of CSV, SCIM and --user-header, such as oidc:",
    )
    .option("--group-prefix <text>", "the same for their group names");
  if (past)
    command
      .option("--at <time>", "the context as it was recorded then: RFC 3339, a local time, or 2h for two hours ago")
      .option("--data-dir <folder>", "with --at: where the history is");
  if (fleet) withFleet(command);
  return command
    .optionsGroup("Proposed change:")
    .option("--change <path>", "answer for the state after these manifests are applied (repeatable)", collect)
    .option(
      "--delete <kind/name>",
      "and after this role or binding is deleted: KIND/[NAMESPACE/]NAME (repeatable)",
      collect,
    )
    .addOption(new Option("--method <method>", "how kubectl writes the change").choices(METHODS).default("apply"))
    .option("--remove-extra-permissions", "as for kubectl auth reconcile")
    .option("--remove-extra-subjects", "as for kubectl auth reconcile")
    .optionsGroup("Options:");
}

export function withScope(command: Command, allNamespaces: string): Command {
  return command
    .option("-n, --namespace <name>", "the namespace (default: the context's, or default)")
    .addOption(new Option("-A, --all-namespaces", allNamespaces).conflicts("namespace"));
}

export function collectPatterns(value: string, earlier: string | undefined): string {
  return earlier === undefined ? value : `${earlier},${value}`;
}

/** For a command whose `-n` picks what to report. */
export function withNamespacePatterns(command: Command): Command {
  return command.option(
    "-n, --namespace <patterns>",
    "report only on these namespaces, such as 'prod-*' (with commas, or repeated)",
    collectPatterns,
  );
}

export function withIdentity(command: Command): Command {
  return command
    .option("--as <user>", "a user, or system:serviceaccount:NAMESPACE:NAME")
    .option("--as-group <group>", "a group that the user is in (repeatable)", collect);
}

export function withOutput(command: Command, ...extra: readonly string[]): Command {
  return command.addOption(
    new Option("-o, --output <format>", "output format").choices(["table", "json", ...extra]).default("table"),
  );
}

export const TABLE_FORMATS = ["csv", "markdown"] as const;

export interface GateOptions {
  readonly failOn: Severity | "never";
}

export function withGate(command: Command, byDefault: GateOptions["failOn"]): Command {
  const parse = (word: string): GateOptions["failOn"] => {
    const severity = word === "never" ? word : severityCalled(word);
    if (severity) return severity;
    throw new InvalidArgumentError("Choose from high (or error), medium (or warning), low (or note) and never.");
  };
  const about = "exit with 1 for a result of this severity or above";
  const option = new Option("--fail-on <severity>", about).choices([...SEVERITIES, "high", "medium", "low", "never"]);
  return command.addOption(option.argParser(parse).default(byDefault));
}

export function baseUrl(text: string): string {
  if (!/^https?:/i.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError("Give an address such as https://rolegraph.example.com/.");
  const { origin, pathname } = new URL(text);
  return origin + pathname;
}

export function baseUrlOption(): Option {
  return new Option("--base-url <url>", "where the link's reader opens Rolegraph")
    .argParser(baseUrl)
    .default("http://127.0.0.1:7222/");
}

export function keepOption(): Option {
  return new Option("--keep <span>", "forget what is older than this, such as 90d").argParser((text) =>
    parseSpan(text, "--keep"),
  );
}
