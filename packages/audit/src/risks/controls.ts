/** The risks by the RBAC controls of the CIS Kubernetes Benchmark, 5.1.1 to 5.1.13. */
import {
  keyOf,
  MASTERS,
  membersOf,
  type Policy,
  RBAC_GROUP,
  type Subject,
  subjectOfUser,
  whoCanAnywhere,
} from "@rolegraph/rbac";
import { accountOf } from "../accounts.ts";
import { isDefaultMatch } from "../default-policy.ts";
import type { SubjectRisk } from "./binding-rule.ts";
import { CHANGE, type Permission, permission, WRITE } from "./permission.ts";

/** `manual`: the objects cannot decide it, and a person must. */
export const CONTROL_STATUSES = ["pass", "fail", "manual"] as const;

interface Control {
  readonly control: string;
  readonly title: string;
  /** Whoever holds one of these, and has no risk by that, is for a person to judge. */
  readonly requests?: Permission;
  /** Those who fail it without being a risk. */
  readonly failing?: (policy: Policy) => Subject[];
  /** What no object shows, so that it never passes by itself. */
  readonly unseen?: string;
}

const CONTROLS: readonly Control[] = [
  { control: "5.1.1", title: "cluster-admin is bound only where it is needed", requests: permission("*", "*", "*") },
  { control: "5.1.2", title: "Few can read Secrets", requests: permission("get list watch", "", "secrets") },
  { control: "5.1.3", title: "Roles have no wildcards" },
  { control: "5.1.4", title: "Few can create pods", requests: permission("create", "", "pods") },
  {
    control: "5.1.5",
    title: "Default service accounts are not in use",
    failing: ({ snapshot }) =>
      snapshot.workloads
        .filter(({ serviceAccount, noToken }) => serviceAccount === "default" && !noToken)
        .map(accountOf),
    unseen: "Check that each default account has automountServiceAccountToken: false.",
  },
  {
    control: "5.1.6",
    title: "Tokens are mounted only where they are needed",
    unseen: "Check which workloads need to call the API server.",
  },
  {
    control: "5.1.7",
    title: "Nobody signs in with the group system:masters",
    failing: (policy) => membersOf(policy, MASTERS)?.map(subjectOfUser) ?? [],
    unseen: "Check the client certificates that were issued: any can name the group, and the cluster keeps no list.",
  },
  {
    control: "5.1.8",
    title: "Few can bind, escalate or impersonate",
    requests: [
      ...permission("bind escalate", RBAC_GROUP, "roles clusterroles"),
      ...permission("impersonate", "", "users groups serviceaccounts"),
    ],
  },
  {
    control: "5.1.9",
    title: "Few can create PersistentVolumes",
    requests: permission("create", "", "persistentvolumes"),
  },
  { control: "5.1.10", title: "Few can use nodes/proxy", requests: permission("get create", "", "nodes/proxy") },
  {
    control: "5.1.11",
    title: "Few can approve certificate requests",
    requests: permission(CHANGE, "certificates.k8s.io", "certificatesigningrequests/approval"),
  },
  {
    control: "5.1.12",
    title: "Few can change webhook configurations",
    requests: permission(
      `${WRITE} delete`,
      "admissionregistration.k8s.io",
      "mutatingwebhookconfigurations validatingwebhookconfigurations",
    ),
  },
  {
    control: "5.1.13",
    title: "Few can create tokens of service accounts",
    requests: permission("create", "", "serviceaccounts/token"),
  },
];

export interface ControlResult extends Pick<Control, "control" | "title"> {
  readonly status: (typeof CONTROL_STATUSES)[number];
  /** Those who fail it or, if none does, those for a person to judge. */
  readonly holders: readonly Subject[];
  readonly accepted: readonly SubjectRisk[];
  /** What a person must do. */
  readonly task?: string;
}

const distinct = (subjects: readonly Subject[]): Subject[] => [
  ...new Map(subjects.map((each) => [keyOf(each), each])).values(),
];

/** `fresh` are those of `all` that no baseline accepts. `isWhole`: nothing unread could hold a further risk. */
export function controlsOf(
  policy: Policy,
  all: readonly SubjectRisk[],
  fresh: readonly SubjectRisk[],
  isWhole: boolean,
  isPicked: (namespace: string | undefined) => boolean = () => true,
): ControlResult[] {
  const open = new Set(fresh);
  return CONTROLS.map(({ control, title, requests = [], failing, unseen }): ControlResult => {
    const own = all.filter(({ rule }) => rule.cis === control);
    const accepted = own.filter((each) => !open.has(each));
    const failers = distinct([
      ...own.flatMap((each) => (open.has(each) ? each.subject : [])),
      ...(failing?.(policy).filter(({ namespace }) => isPicked(namespace)) ?? []),
    ]);
    if (failers.length > 0) return { control, title, status: "fail", holders: failers, accepted };
    // An administrator has every permission, and is judged once, under the first control.
    const judged = new Set(
      all.flatMap(({ rule, subject }) => (rule.coversAll === true || rule.cis === control ? keyOf(subject) : [])),
    );
    const holders = distinct(
      requests
        .flatMap((request) => whoCanAnywhere(policy, request).allowed)
        .flatMap(({ subject, matches }) =>
          !judged.has(keyOf(subject)) &&
          matches.some((each) => isPicked(each.subjectBinding.binding.namespace) && !isDefaultMatch(policy, each))
            ? subject
            : [],
        ),
    );
    const task =
      unseen ??
      (holders.length > 0
        ? "These hold the permission without a risk by it. Check that they need it."
        : isWhole
          ? undefined
          : "Check what was not read.");
    return { control, title, status: task === undefined ? "pass" : "manual", holders, accepted, task };
  });
}
