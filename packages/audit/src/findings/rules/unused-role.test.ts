import { testRule } from "../../testing/lint.ts";
import { feeder } from "../examples.ts";
import { unusedRole } from "./unused-role.ts";

testRule(unusedRole, { finds: "note on reader", fixes: false }, [
  ["a feeder is used", feeder("r", 'rbac.authorization.k8s.io/aggregate-to-view: "true"'), []],
]);
