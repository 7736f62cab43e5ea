/** Every screen, for accounts that can read only part of a cluster in which each of these claims is false. */
import { expect } from "@playwright/test";
import { encodeChange } from "@rolegraph/links";
import { EMPTY_SNAPSHOT } from "@rolegraph/rbac";
import { exported, go, settled, test } from "../support/browser.ts";
import { policyText } from "../support/checks.ts";
import { partialCluster } from "../support/partial-cluster.ts";

const FALSE_CLAIMS =
  /Only Kubernetes itself|Nobody but Kubernetes|No role is aggregated|No mistake|No findings|No risks|No path leads|Nothing is waiting|Nobody who is bound|No account of another|bound nowhere else|no workload|No binding names|No binding found|Bound to 0|\b0 (?:subject|binding|role|workload|service account)|^None\.|^Nothing\.|No RBAC rule|Not allowed|allows nothing|matches the filter|There is no|access changes|opens and closes no|check holds|breaks no check|No drift|No binding gives|^0$|^Missing$/gm;

const VIEWS = [
  "overview",
  "roles?role=support&panel=bound",
  "roles?role=exec&namespace=depot&view=list",
  "subjects?group=helpdesk&namespace=&panel=bindings",
  "subjects?user=ann&namespace=depot&panel=risks",
  "subjects?user=ann&namespace=depot&filter=secrets&panel=proof&p.verb=get&p.resource=secrets",
  "who-can?verb=get&resource=secrets&q=helpdesk",
  `checks?policy=${encodeURIComponent(policyText({ name: "secrets", can: { verbs: ["get"], resources: ["secrets"] }, never: ["Group/helpdesk"] }))}`,
  "findings",
  "risks",
  "risks?tab=paths",
  "access-graph",
  "namespaces?namespace=depot",
  "review?q=helpdesk",
  "fleet",
  "fleet?tab=subject&group=helpdesk",
  "fleet?tab=role&role=support",
  "changes?tab=compare&left=Group/helpdesk&right=User/ann&namespace=shop",
  `changes?change=${encodeChange({ method: "apply", snapshot: EMPTY_SNAPSHOT, order: [], deletions: [{ kind: "RoleBinding", name: "edit", namespace: "depot" }] })}`,
];

test.describe("unknown is never told as none", { tag: "@cluster" }, () => {
  let kubeconfigOf;
  test.beforeAll(async ({ plane }) => {
    kubeconfigOf = await partialCluster(plane);
  });

  // e2e/cluster/unread.test.ts has every reader. These lack the bindings, the roles, what only audits need, and nearly everything.
  for (const reader of ["clusterrolebindings", "clusterroles", "workloads", "shop-admin"])
    test(`on any screen, for the reader ${reader}`, async ({ page, start }) => {
      const url = await start(["--kubeconfig", kubeconfigOf(reader)]);
      for (const view of VIEWS.filter(
        (each) => reader !== "workloads" || /^overview|^findings|risks|change=/.test(each),
      )) {
        await page.goto(`${url}#/${view}`);
        await expect(page.getByText("Answers are partial.")).toBeVisible();
        await settled(page);
        // A claim that is limited to what could be read is true.
        const text = (await page.locator(".stage").innerText()).replace(/^Among what could be read.*/gm, "");
        expect.soft(text.match(FALSE_CLAIMS), view).toBeNull();
      }
      if (reader !== "shop-admin") return;
      await go(page, "Overview");
      await expect(page.getByRole("region", { name: "Paths to cluster-admin" })).toContainText(
        "No path among what could be read",
      );
      await expect(page.getByText(/could not read/)).toHaveCount(1);
    });

  test("in any export", async ({ page, start }) => {
    await page.goto(`${await start(["--kubeconfig", kubeconfigOf("clusterrolebindings")])}#/roles?role=support`);
    await expect(page.getByText("Bound to no known subject")).toBeVisible();
    for (const format of ["SVG", "Mermaid", "DOT"])
      expect((await exported(page, `Graph as ${format}`)).toString()).toMatch(
        /Partial.{1,4} Rolegraph could not read clusterrolebindings/,
      );
  });
});
