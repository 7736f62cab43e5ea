import { testRule } from "../../testing/lint.ts";
import { bindingOf, documents } from "../examples.ts";
import { hookBeforeAccount } from "./hook-before-account.ts";

const { bad, good } = hookBeforeAccount;
const BINDING = bindingOf("kind: ClusterRole, name: view", "kind: ServiceAccount, name: migrate", "shop");

testRule(hookBeforeAccount, { finds: "warning on migrate", fixes: false }, [
  ["an account of a higher weight is late", good.replace('"-1"', '"5"'), ["warning"]],
  ["so is an ordinary binding", documents(good, BINDING), ["warning"]],
  [
    "and an ordinary account under Argo CD",
    bad.replace("helm.sh/hook: pre-install", "argocd.argoproj.io/hook: PreSync"),
    ["warning"],
  ],
  ["a hook after the install finds ordinary objects", bad.replace("pre-install", "post-install"), []],
  ["so does one before an upgrade", bad.replace("pre-install", "pre-upgrade"), []],
  ["an account that is defined elsewhere may be there", bad.split("---\n")[1], []],
]);
