import { testRule } from "../../testing/lint.ts";
import { roleWith } from "../examples.ts";
import { unknownVerb } from "./unknown-verb.ts";

testRule(unknownVerb, { finds: "warning on reader", fixes: true }, [
  ["read is no verb", roleWith('apiGroups: [""], resources: [pods], verbs: [read]'), ["warning"]],
  [
    "a resource may lack every verb given",
    roleWith('apiGroups: [""], resources: [pods/log], verbs: [list]'),
    ["warning"],
  ],
  ["a spare verb is a note", roleWith('apiGroups: [""], resources: [pods/log], verbs: [get, list]'), ["note"]],
  [
    "a custom resource may have any verb",
    roleWith("apiGroups: [example.test], resources: [channels], verbs: [subscribe]"),
    [],
  ],
]);
