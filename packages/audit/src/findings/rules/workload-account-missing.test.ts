import { testRule } from "../../testing/lint.ts";
import { deployment, documents } from "../examples.ts";
import { workloadAccountMissing } from "./workload-account-missing.ts";

const WORKLOAD = deployment("web", "absent");

testRule(workloadAccountMissing, { finds: "warning on web", fixes: false }, [
  ["in manifests the account may be defined elsewhere", WORKLOAD, []],
  ["in a cluster it is not", WORKLOAD, ["warning"], { fromCluster: true }],
  [
    "unread accounts may hold it",
    WORKLOAD,
    [],
    { fromCluster: true, gaps: [{ type: "list", resource: "serviceaccounts", group: "", reason: "" }] },
  ],
  [
    "an account that another workload uses was not meant",
    documents(workloadAccountMissing.bad, deployment("other", "shop-manager")),
    [],
  ],
  [
    "an annotation silences it",
    workloadAccountMissing.bad.replace(
      "name: web,",
      'name: web, annotations: {rolegraph/ignore: "workload-account-missing"},',
    ),
    [],
  ],
]);
