import { CURRENT_DEFAULTS, DEFAULTS_VERSIONS, minorVersionIn } from "@rolegraph/defaults";
import { dnsLabel, dnsSubdomain } from "@rolegraph/manifests";
import { type ApplyOptions, joinWords, METHODS, UserError } from "@rolegraph/rbac";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Reading } from "./files.ts";
import { FleetCommand, type FleetOptions } from "./fleet/command.ts";

export interface ChangeOptions extends ApplyOptions {
  readonly change?: readonly string[];
  readonly delete?: readonly string[];
}

export interface SourceOptions extends ChangeOptions, FleetOptions, Omit<Reading, "namespace" | "kubernetesVersion"> {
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
  readonly at?: string;
  readonly dataDir?: string;
  /** The files must be a snapshot, as each member of a fleet in a folder is. */
  readonly isSnapshot?: boolean;
  /** What else to do if no cluster is configured, where "read manifests with -f" does not fit the command. */
  readonly hintWithoutCluster?: string;
  readonly userPrefix?: string;
  readonly groupPrefix?: string;
}

/** The flags that several commands share. `Format` has the output formats beyond table and json. */
export interface CommonOptions<Format extends string = never> extends SourceOptions {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly as?: string;
  readonly asGroup?: string[];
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

/** `past`: the command can answer for a recorded state. */
export function withSource(command: Command, { past = true } = {}): Command {
  // A kustomization is one more of the manifests, in its place among them.
  command.on("option:kustomize", (folder: string) =>
    command.setOptionValueWithSource("filename", collect(folder, command.opts<SourceOptions>().filename), "cli"),
  );
  command
    .optionsGroup("Source:")
    .option("-f, --filename <path>", "manifests or a snapshot: a file, a folder or - (repeatable)", collect)
    .option("-k, --kustomize <folder>", "a kustomization, built with your kustomize or kubectl (repeatable)", collect)
    .option("--render", "build each chart and kustomization among the folders, with your helm, kustomize or kubectl")
    .option("--values <file>", "with --render: values for the charts (repeatable)", collect)
    .option("--release <name>", "with --render: the charts' release name (default: release-name)", releaseName)
    .option("--kubeconfig <file>", "the kubeconfig to use, instead of KUBECONFIG or ~/.kube/config")
    .option("--context <name>", "the kubeconfig's context to use")
    .option("--namespaces <list>", "where to read if listing in all namespaces is forbidden", (list) =>
      list.split(",").map((each) => namespaceName(each.trim())),
    )
    .addOption(new Option("--demo", "use the built-in demo cluster").conflicts(["filename", "kubeconfig", "context"]))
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
      "who is in which group: CSV, SCIM, aws-auth, EKS access entries or OpenShift Groups (repeatable)",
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
  if (command instanceof FleetCommand) withFleet(command);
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

function collectPatterns(value: string, earlier: string | undefined): string {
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

export function withExamples(command: Command, ...examples: readonly string[]): Command {
  return command.addHelpText(
    "after",
    `\nExamples:\n${examples.map((example) => `  rolegraph ${example}`.trimEnd()).join("\n")}`,
  );
}

/** The flags that say what is asked about. Others may be overridden, as in a shell alias. */
const ASKING = [
  "context",
  "to-context",
  "kubeconfig",
  "base",
  "namespace",
  "namespaces",
  "as",
  "subresource",
  "target",
  "batch",
  "baseline",
  "since",
  "until",
  "at",
  "data-dir",
];

/** With two of a flag that takes one value, the last would win without a word, and half the question go unanswered. */
export function refusingRepeats(command: Command): Command {
  for (const option of command.options.filter(({ required }) => required)) {
    if (!ASKING.includes(option.name()) || option.parseArg === collectPatterns) continue;
    let first: string | undefined;
    command.on(`option:${option.name()}`, (value: string) => {
      if ((first ??= value) === value) return;
      throw new UserError(
        `--${option.name()} is given twice, as "${first}" and "${value}".`,
        "Give it once, and run the command again for the other.",
      );
    });
  }
  return command;
}
