/** Permissions that are checked in admission, in storage or by another server. They leave no event, so a log cannot show them unused. */
import {
  allBindingsFor,
  bindingsFor,
  compact,
  describeRule,
  EVERYTHING,
  formatRef,
  groupBy,
  type Identity,
  isSuperuser,
  isUrlRequest,
  joinResource,
  joinWords,
  namespaceOf,
  type ObjectRef,
  plainRulesOf,
  type Policy,
  type PolicyRule,
  RBAC_GROUP,
  type ResourceRequest,
  roleRefOf,
  ruleFor,
  sharedRules,
  STANDARD_VERBS,
  type SubjectBinding,
  uncovered,
  withinNamespace,
} from "@rolegraph/rbac";
import { isBroad, isDefaultBinding } from "../default-policy.ts";
import { type Actor, type LogSummary, READ_VERBS, type Used } from "./log.ts";

export interface UnloggedPermission {
  /** Absent for cluster-wide. */
  readonly namespace?: string;
  /** Empty if something is needed, and the subject's present roles do not tell what. */
  readonly rules: readonly PolicyRule[];
  readonly reason: string;
}

type HeldIn = (namespace: string | undefined) => PolicyRule[];

const CERTIFICATES = "certificates.k8s.io";
const SIGNER_VERBS = new Map([
  ["certificatesigningrequests/approval", "approve"],
  ["certificatesigningrequests/status", "sign"],
  ["clustertrustbundles", "attest"],
]);
const KUBELET = ["proxy", "metrics", "stats", "log", "pods", "configz", "healthz", "spec", "checkpoint"].map(
  (each) => `nodes/${each}`,
);
const ADMISSION = [
  "routes/custom-host",
  "endpoints/restricted",
  "endpointslices/restricted",
  "resourceclaims/binding",
  "resourceclaims/driver",
];
/** These are kept only where the log has a request that needs them. */
const ON_DEMAND = ["bind", "escalate", "approve", "sign", "attest"];

/** Why no log shows this permission in use, if that is so. */
export function whyNoEvent(resource: string, verb: string): string | undefined {
  if (KUBELET.includes(resource)) return "The kubelet checks this itself, so a direct request to it leaves no event.";
  if (resource.endsWith("/finalizers") && resource !== "namespaces/finalizers")
    return "Admission checks this when an object blocks its owner's deletion.";
  if (ADMISSION.includes(resource) || /^certificatesigningrequests\/\w*nodeclient$/.test(resource))
    return "Admission or a controller checks this.";
  const isOfRequests = verb === "*" || STANDARD_VERBS.includes(verb) || verb.startsWith("impersonate");
  return isOfRequests ? undefined : `No request has the verb ${verb}: admission or a webhook checks it.`;
}

/** Rules that name such a permission outright were written for it. A wildcard tells nothing. */
function writtenOutright(rule: PolicyRule, namespace: string | undefined): UnloggedPermission[] {
  if (rule.nonResourceURLs?.includes("/metrics"))
    return [
      {
        namespace,
        rules: [{ ...rule, nonResourceURLs: ["/metrics"] }],
        reason: "Each server checks requests for its own metrics, which leaves no event.",
      },
    ];
  return (rule.resources ?? []).flatMap((resource) =>
    rule.verbs.flatMap((verb) => {
      const reason = ON_DEMAND.includes(verb) ? undefined : whyNoEvent(resource, verb);
      return reason ? { namespace, rules: [{ ...rule, resources: [resource], verbs: [verb] }], reason } : [];
    }),
  );
}

function forSigners(verb: string, signers: readonly string[] | undefined, heldIn: HeldIn): UnloggedPermission {
  const wanted = { apiGroups: [CERTIFICATES], resources: ["signers"], resourceNames: signers, verbs: [verb] };
  const reason = `Admission checks ${verb} on the signer${signers ? "" : ", which the log does not name"}.`;
  return { rules: signers ? [wanted] : sharedRules([wanted], heldIn(undefined)), reason };
}

/** The roles that the writes were about: themselves, or those that the bindings name. Undefined if any is unknown. */
function rolesAbout(policy: Policy, keys: readonly string[] | undefined): ObjectRef[] | undefined {
  const refs = keys?.map((key) => {
    const [kind = "", namespace, ...name] = key.split("/");
    const ref = { kind, name: name.join("/"), namespace: namespace || undefined };
    const binding = kind.endsWith("Binding") ? policy.binding(ref) : undefined;
    return kind.endsWith("Binding") ? binding && roleRefOf(binding) : ref;
  });
  return refs?.every((ref) => ref !== undefined) ? refs : undefined;
}

/** Whoever writes a role or binding must hold what it gives, or `escalate` or `bind`. */
function forWriting(
  policy: Policy,
  { resource, namespace }: ResourceRequest,
  about: Used["about"],
  held: readonly PolicyRule[],
): UnloggedPermission[] {
  const [verb, noun] = resource.endsWith("bindings") ? ["bind", "binding"] : ["escalate", "role"];
  const lead = `Writing a ${noun} takes ${verb}, or every permission that the ${noun} gives`;
  const permitOn = (resources: string[], name?: string): PolicyRule => ({
    apiGroups: [RBAC_GROUP],
    resources,
    resourceNames: name === undefined ? undefined : [name],
    verbs: [verb],
  });
  const asHeld = (permit: PolicyRule, unknown: string): UnloggedPermission => {
    const permits = sharedRules([permit], held);
    const rest = permits.length > 0 || held.length === 0 ? "" : ", so all that the subject holds there is kept";
    return { namespace, rules: permits.length > 0 ? permits : held, reason: `${lead}. ${unknown}${rest}.` };
  };
  const refs = rolesAbout(policy, about);
  const kinds = verb === "escalate" ? [resource] : ["clusterroles", ...(namespace === undefined ? [] : ["roles"])];
  if (!refs) return [asHeld(permitOn(kinds), "Neither the log nor the source tells which role that was")];
  return refs.map((ref) => {
    const role = policy.role(ref.name, ref.namespace);
    const rules = role && plainRulesOf(policy, role);
    // A POST carries no name, so escalate cannot be limited to one.
    const permit = permitOn([`${ref.kind.toLowerCase()}s`], verb === "bind" ? ref.name : undefined);
    const holdsRules = rules && !(verb === "escalate" && role.selectors) && uncovered(rules, held).length === 0;
    const isPermitBetter = verb === "bind" && uncovered([permit], held).length === 0;
    if (holdsRules && !isPermitBetter) return { namespace, rules, reason: `${lead}: here those of ${formatRef(ref)}.` };
    return rules || isPermitBetter
      ? { namespace, rules: [permit], reason: `${lead}.` }
      : asHeld(permit, `${formatRef(ref)} is not in the source`);
  });
}

/** What the subject must keep beside what the log shows. */
export function unloggedPermissionsOf(
  policy: Policy,
  identity: Identity,
  actors: readonly Actor[],
  { lacksReads }: LogSummary,
): UnloggedPermission[] {
  const rulesOf = (subjectBindings: readonly SubjectBinding[]): PolicyRule[] =>
    subjectBindings.flatMap((subjectBinding) =>
      !subjectBinding.role || (isBroad(subjectBinding.subject) && isDefaultBinding(policy, subjectBinding))
        ? []
        : plainRulesOf(policy, subjectBinding.role),
    );
  const heldIn: HeldIn = (namespace) =>
    isSuperuser(identity) ? [...EVERYTHING] : rulesOf(bindingsFor(policy, identity, namespace));

  const needed = actors
    .flatMap(({ used }) => used)
    .flatMap(({ request, about }) => {
      if (isUrlRequest(request) || !["create", "update", "patch"].includes(request.verb)) return [];
      if (request.group === RBAC_GROUP) return forWriting(policy, request, about, heldIn(request.namespace));
      const verb = request.group === CERTIFICATES ? SIGNER_VERBS.get(joinResource(request)) : undefined;
      return verb ? forSigners(verb, about, heldIn) : [];
    });
  const doubtful = actors
    .flatMap((actor) => actor.doubtful)
    .flatMap(({ request, names, doubt: reason = "" }): UnloggedPermission | [] => {
      const namespace = namespaceOf(request);
      const rules = sharedRules([{ ...ruleFor(request), resourceNames: names }], heldIn(namespace));
      return rules.length > 0 ? { namespace, rules, reason } : [];
    });
  const reads = (lacksReads ? allBindingsFor(policy, identity) : []).flatMap((held): UnloggedPermission | [] => {
    const rules = sharedRules(
      EVERYTHING.map((rule) => ({ ...rule, verbs: READ_VERBS })),
      rulesOf([held]),
    );
    const reason = "The log holds no reads, so it cannot show these unused.";
    return rules.length > 0 ? { namespace: held.binding.namespace, rules, reason } : [];
  });
  const outright = allBindingsFor(policy, identity).flatMap((subjectBinding) =>
    rulesOf([subjectBinding]).flatMap((rule) => {
      const { namespace } = subjectBinding.binding;
      return (namespace === undefined ? [rule] : withinNamespace(policy.catalog, rule)).flatMap((each) =>
        writtenOutright(each, namespace),
      );
    }),
  );
  return [
    ...groupBy(
      [...needed, ...doubtful, ...reads, ...outright],
      ({ namespace = "", reason }) => `${namespace} ${reason}`,
    ).values(),
  ].flatMap((alike) =>
    alike.slice(0, 1).map((first) => ({ ...first, rules: compact(alike.flatMap(({ rules }) => rules)) })),
  );
}

export function describeUnloggedPermission({ namespace, rules, reason }: UnloggedPermission): string {
  const scope = namespace === undefined ? "cluster-wide" : `in ${namespace}`;
  if (rules.length === 0)
    return `${reason} No such permission ${scope} is among the roles that were read, so add it by hand.`;
  return `Kept ${scope}: ${joinWords(
    rules.map((rule) => describeRule(rule, 4)),
    3,
  )}. ${reason}`;
}
