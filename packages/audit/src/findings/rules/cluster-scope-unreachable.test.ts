import { testRule } from "../../testing/lint.ts";
import { manifest, rules } from "../examples.ts";
import { clusterScopeUnreachable } from "./cluster-scope-unreachable.ts";

testRule(clusterScopeUnreachable, { finds: "warning on reader", fixes: false }, [
  [
    "a Role cannot give nodes",
    manifest("Role", "name: r", rules('apiGroups: [""], resources: [nodes], verbs: [get]')),
    ["warning"],
  ],
  [
    "a Role can give its own Namespace, and bind",
    manifest(
      "Role",
      "name: r",
      rules(
        'apiGroups: [""], resources: [namespaces], verbs: [get]',
        "apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [bind]",
      ),
    ),
    [],
  ],
]);
