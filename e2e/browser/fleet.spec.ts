import { mkdirSync } from "node:fs";
import { expect } from "@playwright/test";
import { exported, go, paste, test } from "../support/browser.ts";
import { policyText } from "../support/checks.ts";
import { rolegraph, SCRATCH, scratchFile } from "../support/command.ts";
import { DEMO_WITH_CHANGE } from "../support/questions.ts";

test("the fleet folds equal clusters, names the one without an answer, and finds a subject and a role that differ", async ({
  page,
  start,
}) => {
  mkdirSync(`${SCRATCH}/fleet`);
  const usual = (await rolegraph("snapshot --demo --with-members")).stdout;
  for (const [name, text] of Object.entries({
    east: usual,
    west: usual,
    dev: (await rolegraph(["snapshot", "--with-members", ...DEMO_WITH_CHANGE])).stdout,
    odd: "{}",
  }))
    scratchFile(`fleet/${name}.json`, text);
  const url = await start(["-f", `${SCRATCH}/fleet`, "--all-contexts"]);
  const policy = policyText({
    name: "no-secrets",
    can: { verbs: "get", resources: "secrets" },
    never: ["Group/auditors"],
  });
  await page.goto(`${url}#/fleet?policy=${encodeURIComponent(policy)}`);
  await expect(page.getByRole("row", { name: /^east west Holds 15/ })).toBeVisible();
  await expect(page.getByRole("row", { name: /^dev 2 violations \d/ })).toBeVisible();
  await expect(page.getByRole("list", { name: "Clusters without an answer" })).toContainText("odd:");

  await page.goto(`${url}#/fleet?tab=role&role=view`);
  await expect(page.getByRole("list", { name: "Variants of view" })).toContainText(
    /The most common.*dev.*Differs.*secrets/,
  );
  await page.goto(`${url}#/fleet?tab=subject&user=system:serviceaccount:storefront-staging:migration`);
  const access = page.getByRole("list", { name: "Access of migration" });
  await expect(access).toContainText(/west.*cluster-admin.*dev.*No binding gives it/);
  await access.getByRole("link", { name: "west" }).click();
  await expect(page.getByRole("button", { name: "Source: west" })).toBeVisible();
});

test("the history has its gap, opens any screen in the past, and compares two moments", async ({ page, demo }) => {
  await page.goto(`${demo}#/history?verb=get&resource=secrets&group=on-call`);
  const events = page.getByRole("list", { name: "Changes over time" });
  await expect(events).toContainText(/Nothing was recorded from.*debug-secrets\s*was created/);
  expect((await exported(page, "Changes as CSV")).toString()).toMatch(
    /"Group on-call","payments",.*RoleBinding payments\/incident to admin was created[^]*Nothing was recorded in this time/,
  );
  const created = events.getByRole("listitem").filter({ hasText: /debug-secrets\s*was created/ });
  await created.getByRole("link", { name: /^Compare/ }).click();
  await expect(
    page.getByRole("heading", { name: /2 subjects cluster-wide gain 2 permissions on secrets/ }),
  ).toBeVisible();
  await page.goBack();
  await created.getByRole("link", { name: /^Open/ }).click();
  await go(page, "Who can");
  await page.getByRole("link", { name: "get secrets" }).click();
  await expect(page.getByRole("link", { name: "Why on-call" })).toBeVisible();
  await page.getByRole("link", { name: "Back to the present" }).click();
  await expect(page.getByRole("link", { name: "Why platform-admins" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Why on-call" })).toHaveCount(0);
});

test("Changes shows the drift from pasted manifests", async ({ page, demo }) => {
  await page.goto(`${demo}#/changes?tab=drift`);
  await paste(
    page,
    "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: platform-admins}, roleRef: {kind: ClusterRole, name: view}}",
    "Change",
  );
  await expect(page.getByRole("list", { name: "Drift" }).getByRole("listitem").first()).toContainText(
    /Changed.*platform-admins.*High: is cluster-admin.*declared to bind ClusterRole view/,
  );
});
