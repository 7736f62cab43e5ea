import { testRule } from "../../testing/lint.ts";
import { boundAccount, deployment, documents } from "../examples.ts";
import { workloadOmitsAccount } from "./workload-omits-account.ts";

testRule(workloadOmitsAccount, { finds: "warning on web", fixes: false }, [
  ["a suffix does not hide the namesake", documents(boundAccount("web-sa"), deployment("web")), ["warning"]],
  ["the only pair is a note", documents(boundAccount("ci"), deployment("web")), ["note"]],
  [
    "among several workloads nothing is guessed",
    documents(boundAccount("ci"), deployment("web"), deployment("db")),
    [],
  ],
  [
    "an unread workload may use the account",
    workloadOmitsAccount.bad,
    [],
    { gaps: [{ type: "list", resource: "jobs", group: "batch", reason: "" }] },
  ],
]);
