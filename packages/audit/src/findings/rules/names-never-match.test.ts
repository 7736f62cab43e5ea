import { testRule } from "../../testing/lint.ts";
import { roleWith } from "../examples.ts";
import { namesNeverMatch } from "./names-never-match.ts";

testRule(namesNeverMatch, { finds: "warning on reader", fixes: false }, [
  ["list is a note", roleWith('apiGroups: [""], resources: [pods], resourceNames: [a], verbs: [list]'), ["note"]],
  [
    "a create on a subresource has a name",
    roleWith('apiGroups: [""], resources: [pods/exec], resourceNames: [a], verbs: [create]'),
    [],
  ],
]);
