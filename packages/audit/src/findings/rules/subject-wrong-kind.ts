import { subjectMeant } from "../../subject-names.ts";
import { bindingOf } from "../examples.ts";
import { fixOf, type LintRule } from "../rule.ts";

export const subjectWrongKind: LintRule = {
  name: "subject-wrong-kind",
  finds:
    "A well-known group that is misspelt or bound as a User, an account's user name bound as a Group, or `system:serviceaccount` and `system:serviceaccounts` mixed up.",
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
