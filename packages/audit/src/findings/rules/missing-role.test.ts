import { testRule } from "../../testing/lint.ts";
import { bindingOf } from "../examples.ts";
import { missingRole } from "./missing-role.ts";

testRule(missingRole, { finds: "warning on readers", fixes: true }, [
  ["it may be defined elsewhere", bindingOf("kind: ClusterRole, name: other", "kind: User, name: ann"), ["note"]],
  [
    "in a cluster it is not",
    bindingOf("kind: ClusterRole, name: other", "kind: User, name: ann"),
    ["warning"],
    { fromCluster: true },
  ],
]);
