/** Looks through an object of an unknown kind, or a document that is no object, for what grants access. */
import { RBAC_KINDS } from "../objects/kinds.ts";
import { dig, isRecord, textAt } from "../text/document.ts";
import { commandsOf, holdsGrantingManifest, runsGrantingCommand } from "./grant-signs.ts";
import { type Cause, judgeOf, listOf } from "./granting-kinds.ts";
import { type Json, textOf } from "./value-location.ts";

const PROSE = /^(?:description|message|summary|documentation|kubectl\.kubernetes\.io\/last-applied-configuration)$/;
const RUNS =
  /^(?:run|cmds?|sh|bash|pwsh|shell|source|entry(?:point)?|inline|args|runcmd|exec|content|(?:\w+\.)+(?:shell|command))$|(?:[cC]ommands?|[sS]cripts?|\.(?:ba)?sh)$/;
/** What the commands in and below a map can read. */
const VARIABLES = /^(?:env|environment|variables|vars|matrix|strategy|params|parameters|arguments|inputs)$/;
/** Resources of Pulumi's YAML, CloudFormation and Azure's templates, and actions that deploy. */
const GRANTING_TYPE =
  /^(?:kubernetes:(?:rbac|helm|yaml|kustomize)|eks:|aws:eks\S*Access|AWS::EKS::(?:Access|Addon|IdentityProvider)|AWSQS::Kubernetes|Custom::AWSCDK-EKS|Microsoft\.(?:Authorization\/roleAssignments|KubernetesConfiguration)|HelmDeploy@)/;
const BASE64 = /^(?:data:[^,]{0,80};base64,)?([A-Za-z\d+/\s]{60,}=?=?)\s*$/;
const NAMES_ROLES =
  /^(?:(?:additional|extra)?(?:cluster)?RoleBindings?|clusterRole(?:s|Names?|Refs?)?|kubernetesGroups)$/i;

function decoded(text: string): string {
  const [, encoded] = text.length < 2 ** 22 ? (BASE64.exec(text) ?? []) : [];
  try {
    return encoded === undefined ? text : atob(encoded);
  } catch {
    return text;
  }
}

function isPolicyRule({ verbs, apiGroups, resources, nonResourceURLs }: Json): boolean {
  return (
    Array.isArray(verbs) && ((Array.isArray(apiGroups) && Array.isArray(resources)) || Array.isArray(nonResourceURLs))
  );
}

/** Not a reference to one, which has only a kind and a name. */
function isGrantingObject(value: Json): boolean {
  const kind = textOf(value.kind);
  if (RBAC_KINDS.includes(kind) && (value.metadata ?? value.rules ?? value.subjects ?? value.aggregationRule))
    return true;
  if (textAt(value, "roleRef", "name") !== undefined && Array.isArray(value.subjects)) return true;
  if (isPolicyRule(value) || GRANTING_TYPE.test(textOf(value.type ?? value.Type ?? value.task))) return true;
  if (kind === "" || !isRecord(value.metadata)) return false;
  if (kind === "ConfigMap" && value.metadata.name === "aws-auth") return true;
  const [group = "", version] = textOf(value.apiVersion).split("/");
  if (kind === "Group" && Array.isArray(value.users)) return true;
  return version !== undefined && judgeOf(group, kind)?.(value) !== undefined;
}

/** Ansible's tasks that install a chart, or apply what is written elsewhere. */
function isApplyingTask(key: string, task: unknown): boolean {
  if (!/(?:^|\.)(?:k8s|helm)$/.test(key)) return false;
  const isComputed = typeof dig(task, "definition") === "string" && textOf(dig(task, "definition")).includes("{{");
  const isRbac = RBAC_KINDS.includes(textOf(dig(task, "kind")));
  return isComputed || isRbac || ["chart_ref", "src", "template"].some((name) => dig(task, name));
}

/** A container's or a step's command line. The image stands for its entry point. */
export function commandLineOf({ image, name, command, args }: Json): string {
  const program = command ? [] : [/kubectl|helm|eksctl|flux|\boc\b/.exec(textOf(image ?? name))?.[0] ?? ""];
  return [...program, ...listOf(command), ...listOf(args)].map(textOf).join(" ");
}

class Search {
  holdsObjects = false;
  namesRoles = false;
  /** The maps that have a granting command, and the variables around them. */
  readonly steps: unknown[] = [];

  /** True if the value has a granting command that no map within it has taken. */
  visit(value: unknown, key: string): boolean {
    if (typeof value === "string") return this.visitText(value, key);
    if (Array.isArray(value)) return value.filter((item) => this.visit(item, key)).length > 0;
    if (!isRecord(value)) return false;
    this.holdsObjects ||= isGrantingObject(value);
    const before = this.steps.length;
    let runs = Array.isArray(value.args ?? value.command) && runsGrantingCommand(commandLineOf(value));
    for (const [name, each] of Object.entries(value)) {
      if (PROSE.test(name) && typeof each === "string") continue;
      this.holdsObjects ||= isApplyingTask(name, each);
      this.namesRoles ||= NAMES_ROLES.test(name) && listOf(each).some(Boolean);
      if (this.visit(each, name)) runs = true;
    }
    if (runs) this.steps.push(value);
    else if (this.steps.length > before) {
      const variables = Object.entries(value).filter(([name]) => VARIABLES.test(name));
      this.steps.push(variables);
    }
    return false;
  }

  private visitText(raw: string, key: string): boolean {
    if (raw.length < 12) return false;
    const text = raw.length < 60 ? raw : decoded(raw);
    this.holdsObjects ||= text.includes("apiVersion") && holdsGrantingManifest(commandsOf(text));
    return (RUNS.test(key) || text.startsWith("#!") || text.startsWith("#cloud-config")) && runsGrantingCommand(text);
  }
}

const HOLDS: Cause = { type: "generator", does: "holds objects that grant access" };
const RUNS_COMMAND: Cause = {
  type: "generator",
  does: "runs a command that creates bindings, or installs manifests or charts",
};

/** Each key of a ConfigMap or a Secret stands for itself. */
function causeInData(object: Json): Cause | undefined {
  const found = ["data", "stringData", "binaryData"].flatMap((field) =>
    Object.entries(isRecord(object[field]) ? object[field] : {}).flatMap(([key, text]) => {
      const search = new Search();
      const runs = search.visit(text, key);
      return runs || search.holdsObjects ? { runs, entry: [key, text] as const } : [];
    }),
  );
  if (found.length === 0) return undefined;
  return {
    ...(found.every(({ runs }) => runs) ? RUNS_COMMAND : HOLDS),
    part: Object.fromEntries(found.map(({ entry }) => entry)),
  };
}

const ANSIBLE_VARIABLES = /(?:^|\/)(?:group_vars|host_vars|vars|defaults)\//;

export function causeWithin(object: Json, kind: string): Cause | undefined {
  if (kind === "ConfigMap" || kind === "Secret") return causeInData(object);
  const search = new Search();
  search.visit(object, "");
  const files =
    kind === "" && JSON.stringify(search.holdsObjects ? object : search.steps).match(/(?<!\$)\{\{/)
      ? ANSIBLE_VARIABLES
      : undefined;
  if (search.holdsObjects) return { ...HOLDS, files };
  if (search.steps.length > 0) return { ...RUNS_COMMAND, part: search.steps, files };
  if (kind === "" || !isRecord(object.metadata)) return undefined;
  if (search.namesRoles || /RoleBinding|ClusterRole|RoleTemplate|RBAC|Rbac|AuthorizationRule/.test(kind))
    return { type: "generator", does: "may make its operator bind roles" };
  return ["chart", "charts", "chartName", "chartRef", "helmChart", "helmCharts", "helm"].some((key) =>
    dig(object, "spec", key),
  )
    ? { type: "unexpanded", does: "may make its operator install a chart" }
    : undefined;
}
