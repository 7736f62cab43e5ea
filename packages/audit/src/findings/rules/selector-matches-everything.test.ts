import { testRule } from "../../testing/lint.ts";
import { aggregate } from "../examples.ts";
import { selectorMatchesEverything } from "./selector-matches-everything.ts";

testRule(selectorMatchesEverything, { finds: "error on tenant", fixes: false }, [
  [
    "a selector that takes cluster-admin is found",
    aggregate("name: a", ["kubernetes.io/bootstrapping: rbac-defaults"]),
    ["error"],
  ],
]);
