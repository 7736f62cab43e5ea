/** An item of a plan in words, with what cannot be known of it. */
import {
  count,
  describeRule,
  formatRef,
  joinWords,
  plainRulesOf,
  type Policy,
  qualifiedName,
  uncovered,
  unique,
  compact,
} from "@rolegraph/rbac";
import { workloadsOf } from "../accounts.ts";
import { isOnlyFor, newHomeOf } from "./carry-out.ts";
import type { PlannedEdit } from "./edit.ts";
import { isAddOnIn } from "./holders.ts";
import { narrowed } from "./narrow.ts";

export interface Wording {
  readonly title: string;
  /** What the edit may stop, and Rolegraph cannot see. */
  readonly caveats: readonly string[];
}

const PRUNE =
  "kubectl apply leaves an object that is no longer in the files. Delete the old one, unless your tool prunes.";

function ofNarrowing(policy: Policy, edits: readonly (PlannedEdit & { kind: "narrow" })[]): Wording {
  const bindings = unique(edits.map(({ binding }) => binding));
  const [binding] = bindings;
  const role = binding && policy.roleOf(binding);
  if (!binding || !role) return { title: "", caveats: [] };
  const [rules, unwanted] = [
    plainRulesOf(policy, role),
    edits.flatMap((each) => (each.binding === binding ? each.unwanted : [])),
  ];
  const kept = rules.flatMap((rule) => narrowed(policy.catalog, rule, unwanted));
  const lost = joinWords(
    compact(uncovered(rules, kept)).map((rule) => describeRule(rule, 3)),
    2,
  );
  const where = bindings.length > 1 ? count(bindings.length, "binding") : formatRef(binding);
  const caveats = binding.subjects.some(isAddOnIn(policy))
    ? ["The audit log shows no use of this. What the add-on does more rarely than the log is long is not in it."]
    : [];
  const pruned = binding.source ? [PRUNE] : [];
  if (kept.length === 0) return { title: `Delete ${where}, to ${formatRef(role)}`, caveats: [...caveats, ...pruned] };
  if (isOnlyFor(policy, role))
    return {
      title: `Take ${lost} out of ${bindings.length > 1 ? `${count(bindings.length, "role")} named ${role.name}` : formatRef(role)}`,
      caveats,
    };
  const isEverything = role.builtIn && role.name === "cluster-admin" && binding.namespace !== undefined;
  return {
    title: isEverything
      ? `In ${where}, bind a narrowed copy of admin in place of ${role.name}`
      : `In ${where}, bind a copy of ${role.name} without ${lost}`,
    caveats: [
      ...caveats,
      ...(role.selectors ? [`The copy does not follow what later feeds ${role.name}.`] : []),
      ...pruned,
    ],
  };
}

export function wordingOf(policy: Policy, edits: readonly PlannedEdit[]): Wording {
  const [first] = edits;
  switch (first?.kind) {
    case "pod-security":
      return {
        title: `Enforce the Pod Security level baseline in ${joinWords(
          edits.flatMap((each) => ("namespace" in each ? each.namespace : [])),
          4,
        )}`,
        caveats: [
          "New pods that are privileged, or use the node's files, network or ports, are then refused. Rolegraph cannot tell which pods those are. kubectl label --dry-run=server namespace NAME pod-security.kubernetes.io/enforce=baseline lists them.",
        ],
      };
    case "operator-flag": {
      const { flag, value, stops } = first.setting;
      return {
        title: `Start ${first.installation.title} with ${flag}=${value}`,
        caveats: stops === undefined ? [] : [stops],
      };
    }
    case "feeder-label":
      return {
        title: `Take the ${first.labels.length > 1 ? "labels" : "label"} ${joinWords(first.labels)} off ${formatRef(first.feeder)}`,
        caveats: ["An upgrade of the add-on that ships this role may put the label back."],
      };
    case "move-account": {
      const { account } = first;
      const workloads = workloadsOf(policy, account).map(formatRef);
      const again = policy.snapshot.fromCluster
        ? "must be deployed again there"
        : `${workloads.length > 1 ? "move" : "moves"} too`;
      return {
        title: `Move ${formatRef(account)} to a namespace of its own, ${newHomeOf(policy, account)}`,
        caveats: [
          `The account has the same access under its new name. Its tokens, and what outside the cluster trusts the old name, stop working.`,
          ...(workloads.length > 0
            ? [
                `${joinWords(workloads, 3)} ${again}. Copy the Secrets, ConfigMaps, volumes and Services that go with that.`,
              ]
            : []),
        ],
      };
    }
    case "dead-binding":
    case "unbind": {
      const { subject, binding, reason } = first;
      const where = edits.length > 1 ? count(edits.length, "binding") : formatRef(binding);
      return {
        title: `Take ${formatRef(subject)}${reason === undefined ? "" : `, which ${reason},`} out of ${where}`,
        caveats: [
          ...(reason !== undefined && subject.kind === "User"
            ? [`${qualifiedName(subject)} may sign in another way, such as with a certificate.`]
            : []),
          ...(binding.source && binding.subjects.length === 1 ? [PRUNE] : []),
        ],
      };
    }
    default:
      return ofNarrowing(
        policy,
        edits.filter((each) => each.kind === "narrow"),
      );
  }
}
