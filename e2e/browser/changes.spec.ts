import { expect } from "@playwright/test";
import { binding } from "../../packages/rbac/src/testing/build.ts";
import { objectsToYaml } from "@rolegraph/manifests";
import { caseText, go, paste, sharedLink, test } from "../support/browser.ts";
import { fileOf } from "../support/objects.ts";

const BEFORE = ["-f", "e2e/cases/changes/before.yaml"];
const SENTENCE = "2 subjects in 1 namespace gain 28 permissions on serving.knative.dev.";

test("a new feeder of edit shows who gains, in the graph, on other screens and through a link", async ({
  page,
  freshPage,
  start,
  demo,
}) => {
  await page.goto(`${await start(BEFORE)}#/changes`);
  await paste(page, caseText("changes/serving-for-edit.yaml"), "Change");
  await expect(page.getByText(SENTENCE)).toBeVisible();
  const gainers = page.getByRole("list", { name: "Subjects who gain or lose" });
  await expect(gainers).toContainText(/deployer.*lead.*admin ← edit ← serving-only/);
  await expect(gainers).not.toContainText("auditor");
  await expect(page.getByRole("group", { name: "Graph of edit" })).toContainText(/serving-only.*Added/);

  const { hash } = new URL(await sharedLink(page));
  const other = await freshPage(demo + hash);
  await expect(other.getByText(SENTENCE)).toBeVisible();
  await other.getByRole("link", { name: "lead", exact: true }).click();
  await other.getByRole("searchbox", { name: "Filter resources" }).fill("revisions knative");
  await expect(other.getByRole("link", { name: "get revisions.serving.knative.dev: allowed" })).toBeVisible();
  await other.getByRole("link", { name: "Show the state before" }).click();
  await expect(other.getByText("No resource matches the filter")).toBeVisible();
});

test("a namespace admin may apply one role and not the other", async ({ page, start }) => {
  await page.goto(`${await start(BEFORE)}#/changes?tab=apply`);
  await paste(page, caseText("changes/operator-role.yaml"), "Change");
  await expect(page.getByText("A namespace admin is not enough")).toBeVisible();
  await page.getByRole("combobox", { name: "May this user apply it?" }).fill("lead");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("list", { name: "Verdicts" })).toContainText(
    /Accepted Role shop\/pod-keeper.*Refused Role shop\/gateway-operator.*routes\/custom-host/,
  );
  await expect(page.getByRole("group", { name: "the grant" })).toContainText("lead-installer");
});

test("an old install is analysed, and its version is named", async ({ page, start }) => {
  await page.goto(`${await start(BEFORE)}#/changes`);
  await paste(page, caseText("changes/catalog-roles.yaml"), "Change");
  await expect(
    page.getByText("3 subjects in 1 namespace gain different permissions (the most: 14 permissions"),
  ).toBeVisible();
  await expect(page.getByText("is not served since Kubernetes 1.22")).toHaveCount(3);
});

test("a deletion shows what breaks, whatever other change is being tried", async ({ page, demo }) => {
  await page.goto(`${demo}#/roles?role=deployer`);
  await page.getByRole("link", { name: "YAML", exact: true }).click();
  await page.getByRole("button", { name: "Delete it in my change" }).click();
  await page.goto(`${demo}#/roles?role=observe-logs`);
  await page.getByRole("link", { name: "YAML", exact: true }).click();
  await page.getByRole("button", { name: "What breaks if it is deleted?" }).click();
  await expect(page.getByText("2 subjects cluster-wide lose 1 permission on pods/log.")).toBeVisible();
  await expect(page.getByRole("group", { name: "Graph of observer" })).toContainText("Removed");
  await page.getByRole("link", { name: "Edit my own change" }).click();
  await expect(page.getByRole("button", { name: "Do not delete ClusterRole deployer" })).toBeVisible();
});

test("a denial is explained, and its link holds the message but not the log", async ({ page, freshPage, demo }) => {
  const denial =
    'User "system:serviceaccount:search:indexer" cannot patch resource "deployments" in API group "apps" in the namespace "search"';
  await page.goto(`${demo}#/explain`);
  await paste(page, `token=hunter2\n${JSON.stringify({ error: denial })}`, "Log");
  await expect(page.getByRole("list", { name: "Causes" })).toContainText(
    'Role search/reindexer names "deployments" in the core API group',
  );
  const link = await sharedLink(page);
  expect(link).not.toContain("hunter2");
  await expect((await freshPage(link)).getByRole("group", { name: "the commands to run" })).toContainText(
    /kubectl patch role .* reindexer/,
  );

  await page.keyboard.press("Escape");
  await go(page, "Manifests");
  await paste(page, `deployments.apps is forbidden: ${denial}`);
  await page.getByRole("link", { name: "Explain it" }).click();
  await expect(page.getByRole("list", { name: "Denials" })).toContainText("needs this in search");
});

test("a change takes a namespace, and Explain a group with a comma", async ({ page, start }) => {
  const group = "CN=ops, OU=x";
  await page.goto(
    `${await start(["-f", fileOf("ops.json", [binding("shop/ops", "view", `Group ${group}`)])])}#/changes`,
  );
  await paste(page, objectsToYaml([{ ...binding("x/b", "view", "ann"), namespace: undefined }]), "Change");
  const gainers = page.getByRole("list", { name: "Subjects who gain or lose" });
  await expect(gainers).toContainText("in default");
  await page.getByLabel("Default namespace").fill("shop");
  await expect(gainers).toContainText("in shop");

  await go(page, "Explain");
  await paste(page, 'User "bob" cannot list resource "pods" in API group "" in the namespace "shop"', "Log");
  await page.getByRole("combobox", { name: "In group" }).fill(group);
  await page.keyboard.press("Enter");
  await expect(page.getByText("Allowed now")).toBeVisible();
});
