import { expect } from "@playwright/test";
import { downloaded, go, test } from "../support/browser.ts";

test("the overview leads to a path, and each step opens its proof", async ({ page, demo }) => {
  await page.goto(demo);
  await page
    .getByRole("region", { name: "Paths to cluster-admin" })
    .getByRole("link", { name: /^checkout-developers/ })
    .click();
  const path = page.getByRole("list", { name: "From checkout-developers to cluster-admin" });
  await expect(path).toContainText(/in checkout-staging.*kustomize-controller.*cluster-admin/);
  await path.getByRole("link", { name: /in checkout-staging/ }).click();
  await expect(page.getByRole("list", { name: "Through developers" })).toContainText(/edit.*flux-edit/);

  await go(page, "Risks");
  await page.getByRole("link", { name: "Every risk" }).click();
  await page.getByRole("link", { name: "Why: Is cluster-admin, migration" }).click();
  await expect(page.getByText("Take migration out of ClusterRoleBinding migration")).toBeVisible();
  await page.getByRole("link", { name: "Escalation paths" }).click();
  await page.getByRole("link", { name: "See the edits that close these" }).click();
  await expect(page.getByRole("complementary", { name: "Plan of fixes" })).toContainText("--default-service-account");
});

test("a change shows the risks that it opens", async ({ page, demo }) => {
  await page.goto(`${demo}#/changes`);
  await page.getByRole("button", { name: "A feeder of view that reads Secrets" }).click();
  await expect(page.getByRole("region", { name: "What it opens" })).toContainText(/Can read Secrets.*auditors/);
});

test("an audit log marks what is used, and gives roles for that", async ({ page, demo }) => {
  const user = "system:serviceaccount:payments:ledger";
  const event = {
    verb: "list",
    user: { username: user },
    objectRef: { resource: "configmaps", namespace: "payments" },
    requestReceivedTimestamp: "2026-03-01T10:00:00Z",
  };
  await page.goto(`${demo}#/subjects?user=${user}`);
  await page
    .getByLabel("Audit log")
    .setInputFiles({ name: "a.log", mimeType: "text/plain", buffer: Buffer.from("no log") });
  await page.getByRole("alert").getByRole("button", { name: "Dismiss" }).click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page
    .getByLabel("Audit log")
    .setInputFiles({ name: "audit.log", mimeType: "text/plain", buffer: Buffer.from(JSON.stringify(event)) });
  await expect(page.getByText("from 2026-03-01 10:00 UTC")).toBeVisible();
  await expect(page.getByRole("link", { name: "list configmaps: allowed, used 1 time" })).toBeVisible();
  await expect(page.getByRole("link", { name: "watch configmaps: allowed, unused" })).toBeVisible();
  await page.getByRole("link", { name: "Roles for what was used" }).click();
  await expect(page.getByRole("group", { name: "the roles for what was used" })).toContainText(
    /resources: \[configmaps\]\s+verbs: \[list\]/,
  );
});

test("a cancelled audit stays cancelled when a new revision arrives, until it is started again", async ({
  page,
  demo,
}) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/events*", (route) => released.then(() => route.continue()));
  await page.route("**/triage?*", () => undefined);
  await page.goto(`${demo}#/risks`);
  // The plan has a Cancel button of its own until it is there.
  await expect(page.getByRole("complementary", { name: "What to fix" })).toContainText("kustomize-controller");
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByRole("alert")).toContainText("cancelled");

  const refreshed = page.waitForResponse("**/summary*");
  release();
  await refreshed;
  await expect(page.getByRole("alert")).toContainText("cancelled");

  await page.unroute("**/triage?*");
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("list", { name: "Risks" })).toContainText("platform-admins");
});

test("the plan's edits are ticked, the graph shows what is left, and the patch has the ticked ones", async ({
  page,
  demo,
}) => {
  await page.goto(demo);
  await page
    .getByRole("region", { name: "What to fix" })
    .getByRole("link", { name: /Start Flux/ })
    .click();
  const [plan, graph] = [
    page.getByRole("complementary", { name: "Plan of fixes" }),
    page.getByRole("group", { name: "Access graph" }),
  ];
  await expect(plan).toContainText("without spec.serviceAccountName");
  await expect(graph).toContainText("checkout-developers");
  await page.getByRole("link", { name: "After the edits" }).click();
  await expect(graph).not.toContainText("-developers");
  await plan.getByRole("checkbox", { name: /^Move/ }).uncheck();
  await expect(graph).toContainText("storefront-developers");
  const patch = String(await downloaded(page, plan.getByRole("button", { name: "Download the patch" })));
  expect([patch.includes("--default-service-account=default"), patch.includes("migration")]).toEqual([true, false]);
});
