/** Writes checks that hold today: a whole starting file, or one check to add to a file. */
import { type ManifestFile, toYaml } from "@rolegraph/manifests";
import {
  formatGap,
  type Gap,
  Glob,
  isUrlRequest,
  joinWords,
  type Policy,
  type Request,
  type ResourceRequest,
  unique,
  UserError,
} from "@rolegraph/rbac";
import { readPolicyFiles } from "./policy-file.ts";
import { resolveCheck } from "./resolve.ts";
import { formatPattern, resolveResource } from "./resource-names.ts";
import { type CheckSpec, POLICY_FORMAT, POLICY_VERSION } from "./schema.ts";
import { patternOf } from "./subject-patterns.ts";
import { withUnknownRoles } from "./suppositions.ts";
import { byTemplates } from "./templates.ts";
import { CheckEvaluator } from "./violations.ts";

type Requests = CheckSpec["can"];

const HEAD = `format: ${POLICY_FORMAT}\nversion: ${POLICY_VERSION}\nchecks:\n`;

const DANGEROUS: readonly { name: string; why: string; can: Requests }[] = [
  {
    name: "read-secrets",
    why: "list and watch return the contents too.",
    can: { verbs: ["get", "list", "watch"], resources: ["secrets"] },
  },
  {
    name: "enter-pods",
    why: "A shell in a pod has that pod's token and data.",
    can: { verbs: ["get", "create"], resources: ["pods/exec", "pods/attach"] },
  },
  {
    name: "run-pods",
    why: "A pod can run as any account of its namespace, and mount any Secret there.",
    can: {
      verbs: ["create", "update", "patch"],
      resources: [
        "pods",
        "deployments.apps",
        "statefulsets.apps",
        "daemonsets.apps",
        "replicasets.apps",
        "replicationcontrollers",
        "jobs.batch",
        "cronjobs.batch",
      ],
    },
  },
  {
    name: "create-tokens",
    why: "A token carries all the access of its account.",
    can: { verbs: ["create"], resources: ["serviceaccounts/token"] },
  },
  {
    name: "impersonate",
    why: "Whoever acts as someone else has their access.",
    can: { verbs: ["impersonate"], resources: ["users", "groups", "serviceaccounts"] },
  },
  {
    name: "bind-or-escalate",
    why: "These verbs let a subject hand out more than it holds.",
    can: { verbs: ["bind", "escalate"], resources: ["roles", "clusterroles"] },
  },
  {
    name: "write-cluster-rbac",
    why: "These objects decide who may do what in every namespace.",
    can: { verbs: ["create", "update", "patch"], resources: ["clusterroles", "clusterrolebindings"] },
  },
  {
    name: "call-the-kubelet",
    why: "nodes/proxy runs commands in any pod of a node, with get alone.",
    can: { verbs: ["get", "create"], resources: ["nodes/proxy"] },
  },
  {
    name: "approve-certificates",
    why: "A client certificate can be in any name, and cannot be revoked.",
    can: { verbs: ["update", "patch"], resources: ["certificatesigningrequests/approval"] },
  },
  {
    name: "write-admission-webhooks",
    why: "A webhook sees and alters other people's requests.",
    can: {
      verbs: ["create", "update", "patch"],
      resources: ["mutatingwebhookconfigurations", "validatingwebhookconfigurations"],
    },
  },
];

const GUIDE = `# Rules for who may do what, which "rolegraph check --policy FILE" proves over all requests.
# Each list below is who holds the permission today, so a new holder fails the check.
# "onlyIn" keeps a holder to today's namespaces, so one more namespace fails it too.
# An entry such as Group/{namespace}-team allows each tenant in its own namespace, also a later one.
# It is written for you where three or more namespaces follow one pattern.
# Read the lists, and take out whoever should not be there.
#
# A check has "can" and one of these. Subjects and namespaces take * and ?.
#   only:  whoever else may make any such request is a violation
#   never: none of these may make any such request
#   must:  each of these must be allowed every such request
# "indirect: true" also counts running a pod, impersonating, binding, and so on.
`;

const EXAMPLES = `
  # - name: interns-do-not-deploy
  #   can: {verbs: [create, update, patch], resources: [deployments.apps], namespaces: ["prod-*"]}
  #   never: [Group/interns]
  #   indirect: true

  # - name: on-call-reads-logs
  #   can: {verbs: [get], resources: [pods/log], namespaces: [shop]}
  #   must: [Group/on-call]
`;

/** Text for the rest of a comment's line. */
export function asComment(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ");
}

/** A check that lets in exactly those who may make the requests today, as an entry of a list without indentation. */
function entryFor(policy: Policy, name: string, can: Requests, indirect?: boolean): string {
  const { check, problems } = resolveCheck(policy, {
    name,
    spec: { name, can, only: [], indirect },
    known: new Set(),
    sourceAt: () => ({ file: "", line: 1 }),
  });
  if (!check)
    throw new UserError(
      "No check can be made of this request.",
      problems.find(({ severity }) => severity === "error")?.message ?? "",
    );
  // Whoever is bound to a role that is not defined may be a holder today.
  const supposition = withUnknownRoles(policy);
  const { violations } = new CheckEvaluator(supposition?.policy ?? policy).decide(check);
  const { templates, rest } = byTemplates(violations, can.namespaces === undefined && !indirect);
  const entry = (text: string, comment: string): string => `    - ${toYaml(text).trimEnd()} # ${asComment(comment)}\n`;
  const holders = [
    ...[...templates].map(([text, namespaces]) => entry(text, `today in ${joinWords([...namespaces], 3)}`)),
    ...rest.map(({ subject, matches }) => {
      const ways = unique(
        matches.map(({ subjectBinding: { binding } }) => {
          const gap = supposition?.gaps.get(binding);
          const where = binding.namespace === undefined ? "cluster-wide" : `in ${binding.namespace}`;
          return gap ? `perhaps: ${gap.reason}` : `${binding.roleRef.name} ${where}`;
        }),
      );
      return entry(patternOf(subject), joinWords(ways, 2) || "by escalation");
    }),
  ];
  const limits = rest.flatMap(({ subject, matches }) => {
    const scopes = unique(matches.map(({ subjectBinding }) => subjectBinding.binding.namespace));
    return can.namespaces || indirect || scopes.includes(undefined) ? [] : [[patternOf(subject), scopes] as const];
  });
  const onlyIn = limits.length > 0 ? `  onlyIn:\n${indent(toYaml(Object.fromEntries(limits), 1), "    ")}` : "";
  const requests = toYaml(can, 1).replace(/^(?=.)/gm, "    ");
  return `- ${toYaml({ name })}  can:\n${requests}${indirect ? "  indirect: true\n" : ""}  only:${holders.length === 0 ? " []" : ""}\n${holders.join("")}${onlyIn}`;
}

function indent(text: string, by: string): string {
  return text.replace(/^(?=.)/gm, by);
}

/** `gaps` are what could not be analysed. */
export function startingPolicy(policy: Policy, gaps: readonly Gap[] = []): string {
  const served = DANGEROUS.filter(({ can }) =>
    [can.resources].flat().every((name) => !resolveResource(policy, name).fault),
  );
  const entries = served.map(({ name, why, can }) => indent(`# ${why}\n${entryFor(policy, name, can)}`, "  "));
  const told = gaps.map((gap) => `#   ${asComment(`${formatGap(gap)}. ${gap.hint ?? ""}`.trim())}\n`).join("");
  const warning =
    told && `#\n# The lists may lack holders, and checks are unknown until these gaps are closed:\n${told}`;
  return `${GUIDE}${warning}${HEAD}${entries.join("\n")}${EXAMPLES}`;
}

/** The file's text with a new first check, which holds the request to those who may make it today. */
export function withCheckFor(
  policy: Policy,
  text: string,
  request: Request,
  indirect?: boolean,
): { text: string; name: string; line: number } {
  const [resource, scope] = isUrlRequest(request) ? [request.path, {}] : [formatPattern(request), request];
  const { name: object, namespace }: Partial<ResourceRequest> = scope;
  const can = {
    verbs: [request.verb],
    resources: [resource],
    ...(object && { resourceNames: [Glob.escape(object)] }),
    ...(namespace && { namespaces: [namespace] }),
  };
  const namesIn = (each: string): string[] =>
    readPolicyFiles([{ name: "", text: each }]).checks.map((check) => check.name);
  const taken = namesIn(text);
  const stem = [request.verb, resource, object, namespace && `in-${namespace}`]
    .join(" ")
    .replaceAll("*", "any")
    .trim()
    .replace(/\W+/g, "-");
  let name = stem;
  for (let copy = 2; taken.includes(name); copy++) name = `${stem}-${copy}`;

  const whole = /\S/.test(text) ? text : HEAD;
  const list = /^checks:[ \t]*(?:\[\s*\][ \t]*)?(#.*)?(?:\r?\n|$)/m.exec(whole);
  const [before, rest] = list
    ? [
        `${whole.slice(0, list.index)}checks:${list[1] ? ` ${list[1]}` : ""}\n`,
        whole.slice(list.index + list[0].length),
      ]
    : ["", ""];
  const added = `${before}${indent(entryFor(policy, name, can, indirect), /^( *)-/m.exec(rest)?.[1] ?? "  ")}${rest && "\n"}${rest}`;
  if (list && namesIn(added).length === taken.length + 1) return { text: added, name, line: before.split("\n").length };
  throw new UserError(
    "The check could not be added to the policy file.",
    'On the Checks screen, mend the file and give "checks:" a line of its own.',
  );
}

/** The checks of these files as one file, without comments or anything else that was typed beside them. */
export function bareChecks(files: readonly ManifestFile[]): string {
  const { checks, problems } = readPolicyFiles(files);
  if (problems.length > 0)
    throw new UserError(
      "The policy file has an error, so a link would give other verdicts.",
      "Mend it on the Checks screen, and share again.",
    );
  const known = unique(checks.flatMap((check) => [...check.known]));
  return toYaml(
    {
      format: POLICY_FORMAT,
      version: POLICY_VERSION,
      known: known.length > 0 ? known : undefined,
      checks: checks.map(({ spec }) => spec),
    },
    3,
  );
}
