import { ANONYMOUS, subjectOfUser, type Subject } from "@rolegraph/rbac";
import { bindingOf } from "../examples.ts";
import { fixOf, type LintRule } from "../rule.ts";

const GROUP =
  /^system:(?:(?:un)?authenticated(?::oauth)?|masters|nodes|bootstrappers(?::.+)?|monitoring|serviceaccounts(?::[^:]+)?)$/;

function subjectMeant({ kind, name }: Subject): Subject | undefined {
  if (kind === "ServiceAccount" || !name.startsWith("system:")) return undefined;
  if (kind === "User" && GROUP.test(name)) return { kind: "Group", name };
  // The group of a namespace's accounts is plural, and one account's user name is singular.
  if (/^system:serviceaccounts:[^:]+:[^:]+$/.test(name)) return subjectOfUser(name.replace("accounts:", "account:"));
  if (/^system:serviceaccount:[^:]+$/.test(name)) return { kind: "Group", name: name.replace("account:", "accounts:") };
  const user = subjectOfUser(name);
  return kind === "Group" && (user.kind === "ServiceAccount" || name === ANONYMOUS) ? user : undefined;
}

export const subjectWrongKind: LintRule = {
  name: "subject-wrong-kind",
  finds:
    "A well-known group bound as a User, an account's user name bound as a Group, or `system:serviceaccount` and `system:serviceaccounts` mixed up.",
  bad: bindingOf("kind: ClusterRole, name: view", 'kind: User, name: "system:serviceaccounts:shop"', "shop"),
  good: bindingOf("kind: ClusterRole, name: view", 'kind: Group, name: "system:serviceaccounts:shop"', "shop"),
  *check({ snapshot }) {
    for (const object of snapshot.bindings) {
      for (const [index, subject] of object.subjects.entries()) {
        const meant = subjectMeant(subject);
        if (!meant) continue;
        const words = `the ${meant.kind} ${meant.namespace === undefined ? "" : `${meant.namespace}/`}${meant.name}`;
        const edit =
          meant.name === subject.name
            ? { path: ["subjects", index, "kind"], value: meant.kind }
            : { path: ["subjects", index], value: meant };
        yield {
          object,
          severity: "warning",
          message: `Nobody is the ${subject.kind} "${subject.name}", so the binding gives that subject nothing. Did you mean ${words}?`,
          fix: fixOf(object, `Bind ${words}`, { op: "replace", ...edit }),
        };
      }
    }
  },
};
