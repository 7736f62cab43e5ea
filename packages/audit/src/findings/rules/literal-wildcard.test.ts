import { testRule } from "../../testing/lint.ts";
import { bindingOf, roleWith } from "../examples.ts";
import { literalWildcard } from "./literal-wildcard.ts";

testRule(literalWildcard, { finds: "warning on reader", fixes: true }, [
  [
    "groups and names have no patterns",
    roleWith('apiGroups: ["*.example.test"], resources: [pods], resourceNames: ["web-*"], verbs: [get]'),
    ["warning", "warning"],
  ],
  ["a user * is nobody", bindingOf("kind: ClusterRole, name: view", 'kind: User, name: "*"'), ["warning"]],
  [
    "signers have a pattern of their own",
    roleWith('apiGroups: [certificates.k8s.io], resources: [signers], resourceNames: ["a.test/*"], verbs: [approve]'),
    [],
  ],
]);
