import { testRule } from "../../testing/lint.ts";
import { boundAccount, deployment, documents } from "../examples.ts";
import { tokenNotMounted } from "./token-not-mounted.ts";

const { bad, good } = tokenNotMounted;
const optedOut = (text) => text.replace("kind: ServiceAccount\n", "$&automountServiceAccountToken: false\n");
const PROJECTED = "      volumes: [{name: t, projected: {sources: [{serviceAccountToken: {path: t}}]}}]\n";

testRule(tokenNotMounted, { finds: "warning on web", fixes: false }, [
  ["the account may opt out", optedOut(documents(boundAccount("web"), deployment("web", "web"))), ["warning"]],
  ["the pod wins over the account", optedOut(good), []],
  ["a projected token counts", optedOut(bad) + PROJECTED, []],
  ["so does another workload of the account", documents(bad, deployment("other", "web")), []],
  ["an unbound account needs no token", bad.split("---\n")[2], []],
]);
