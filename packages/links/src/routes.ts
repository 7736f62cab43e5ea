/** Every screen and every parameter of an address. Links hold these names, so a released one never changes. */
import type { ParamsOf, QuestionCall } from "@rolegraph/questions";
import { memoize, SEVERITIES, splitResource } from "@rolegraph/rbac";
import type { Address } from "./address.ts";

type Parser<Value> = (values: string[]) => Value;

const text: Parser<string | undefined> = (values) => values[0];
const list: Parser<readonly string[]> = (values) => values;
const flag: Parser<boolean> = (values) => values.length > 0;

function oneOf<Choice extends string>(...choices: Choice[]): Parser<Choice | undefined> {
  return (values) => choices.find((choice) => choice === values[0]);
}

function texts<Name extends string>(...names: Name[]): Record<Name, typeof text> {
  return Object.fromEntries(names.map((name) => [name, text])) as Record<Name, typeof text>;
}

const SOURCE = {
  source: oneOf("demo", "manifests", "link"),
  ...texts(
    "context",
    "cluster",
    "stored",
    "change",
    "versus",
    "data",
    "policy",
    "members",
    "baseline",
    "at",
    "versusAt",
    "versusContext",
    "versusCluster",
  ),
  after: flag,
};
const PANEL = {
  panel: oneOf(
    "yaml",
    "inputs",
    "proof",
    "feeders",
    "findings",
    "why-not",
    "bound",
    "risks",
    "least",
    "bindings",
    "edge",
    "node",
    "baseline",
  ),
  "p.kind": oneOf("Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"),
  ...texts(
    "p.name",
    "p.namespace",
    "p.rule",
    "p.verb",
    "p.group",
    "p.resource",
    "p.url",
    "p.selector",
    "p.aggregate",
    "p.id",
  ),
};
const [IDENTITY, GRAPH, EDITOR] = [
  { user: text, group: list },
  texts("role", "namespace", "feeder"),
  texts("file", "line"),
];
const [severity, tab] = [oneOf(...SEVERITIES), oneOf("paths", "all", "apply", "compare", "drift", "subject", "role")];

const by = oneOf("subject", "namespace", "group");

/** Each screen's own parameters. All screens take those of the source and of the side panel too. */
const ROUTES = {
  overview: {},
  me: { ...IDENTITY, ...texts("namespace", "filter", "open"), local: flag },
  roles: { ...GRAPH, ...texts("q", "rule", "filter"), own: flag, view: oneOf("list") },
  subjects: { ...IDENTITY, ...texts("q", "namespace", "filter", "open"), own: flag, local: flag },
  "who-can": { ...texts("verb", "resource", "namespace", "name", "q", "open"), own: flag, indirect: flag },
  namespaces: texts("namespace", "q", "open"),
  "access-graph": {
    ...IDENTITY,
    ...texts("target", "to", "namespace", "open"),
    expand: list,
    skip: list,
    fixed: oneOf("1"),
    builtIn: flag,
    view: oneOf("list"),
  },
  review: { ...texts("q", "namespace"), by, accounts: flag, unlisted: flag },
  findings: { ...texts("q", "namespace"), severity },
  risks: { ...texts("q", "target", "open", "namespace", "subject"), by, tab, severity, builtIn: flag },
  checks: { ...EDITOR, open: text },
  fleet: { ...IDENTITY, ...texts("contexts", "role"), tab },
  history: { ...IDENTITY, ...texts("namespace", "verb", "resource", "until", "from", "to") },
  changes: {
    ...IDENTITY,
    ...GRAPH,
    ...EDITOR,
    ...texts("left", "right", "open", "q"),
    tab,
    state: oneOf("changed", "missing", "unmanaged"),
  },
  explain: { ...IDENTITY, ...EDITOR, ...texts("namespace", "owner", "denials") },
  manifests: { ...GRAPH, ...EDITOR },
};

export type ScreenName = keyof typeof ROUTES;
type Parsed<Parsers> = { readonly [Name in keyof Parsers]: Parsers[Name] extends Parser<infer Value> ? Value : never };
type Intersection<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** The parameters of one screen or, by default, those of any. */
export type ViewParams<Screen extends ScreenName = ScreenName> = Parsed<
  Intersection<(typeof ROUTES)[Screen]> & typeof SOURCE & typeof PANEL
>;
export type ParamName<Value = unknown> = {
  [Name in keyof ViewParams]: ViewParams[Name] extends Value ? Name : never;
}[keyof ViewParams];

export const SCREEN_NAMES = Object.keys(ROUTES) as ScreenName[];
export const SOURCE_PARAMS = Object.keys(SOURCE);
export const PANEL_PARAMS = Object.keys(PANEL);

export const paramsOf = memoize(({ params }: Address) => {
  const parsers = [SOURCE, PANEL, ...Object.values(ROUTES)].flatMap((each) => Object.entries<Parser<unknown>>(each));
  return Object.fromEntries(parsers.map(([name, parse]) => [name, parse(params.getAll(name))])) as ViewParams;
});

/** Whether a view is about the proposed change, if there is one. Compare two has no editor in view, so it is not. */
export function showsChange(address: Address): boolean {
  const { tab, after } = paramsOf(address);
  return address.screen === "changes" ? tab !== "compare" : after && address.screen !== "manifests";
}

/** The who-can question of a view. The name has a field of its own there, so a slash starts a subresource. */
export function whoCanParams({
  verb = "get",
  resource = "",
  namespace,
  name,
  indirect,
}: ViewParams<"who-can">): ParamsOf<"who-can"> {
  return {
    verb,
    ...(resource.startsWith("/") ? { resource } : splitResource(resource)),
    namespace,
    name,
    anywhere: !namespace,
    indirect: indirect || undefined,
  };
}

/** The question that a view is mainly about, for those views that a slice can serve. */
export function mainQuestionOf(address: Address): QuestionCall | undefined {
  const params = paramsOf(address);
  const { role, namespace, user, group, resource } = params;
  if (address.screen === "roles" && role) return ["aggregation", { role, namespace }];
  if ((address.screen === "subjects" || address.screen === "me") && (user || group.length > 0))
    return ["subject", { user, group }];
  return address.screen === "who-can" && resource && !params.indirect ? ["who-can", whoCanParams(params)] : undefined;
}
