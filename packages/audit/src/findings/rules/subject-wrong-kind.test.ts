import { testRule } from "../../testing/lint.ts";
import { bindingOf } from "../examples.ts";
import { subjectWrongKind } from "./subject-wrong-kind.ts";

testRule(subjectWrongKind, { finds: "warning on readers", fixes: true }, [
  [
    "an account is no group",
    bindingOf("kind: ClusterRole, name: view", 'kind: Group, name: "system:serviceaccount:a:b"'),
    ["warning"],
  ],
  [
    "an account may be bound as a User",
    bindingOf("kind: ClusterRole, name: view", 'kind: User, name: "system:serviceaccount:a:b"'),
    [],
  ],
]);
