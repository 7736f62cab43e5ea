import { expect } from "@playwright/test";
import { objectsToYaml } from "@rolegraph/manifests";
import { role, rule } from "../../packages/rbac/src/testing/build.ts";
import { downloaded, go, paste, sharedLink, test } from "../support/browser.ts";

const policyEditor = (page) => page.getByRole("textbox", { name: "Policy", exact: true });
const card = (page, name) => page.getByRole("listitem", { name, exact: true });

test("a who-can answer becomes a check, a change breaks it, and a link shows the same", async ({
  page,
  demo,
  freshPage,
}) => {
  const sent = [];
  page.on("request", (request) => sent.push(request.url()));
  await page.goto(`${demo}#/who-can?verb=get&resource=secrets&namespace=search`);
  await page.getByRole("button", { name: "Make it a check" }).click();
  await expect(page.getByRole("heading", { name: "The check holds." })).toBeVisible();
  await expect(policyEditor(page)).toContainText("- Group/search-leads # admin in search");

  await go(page, "Changes");
  await page.getByRole("button", { name: "A feeder of view that reads Secrets" }).click();
  await expect(page.getByText("This change breaks 1 check.")).toBeVisible();
  await page.getByRole("link", { name: "Why auditors violates get-secrets-in-search" }).click();
  await expect(page.getByRole("list", { name: "Smallest cut" })).toContainText("rule 1 of ClusterRole secrets-view");
  expect(sent.filter((url) => /policy=|\/check\?/.test(url))).toEqual([]);

  const other = await freshPage(await sharedLink(page));
  await expect(card(other, "get-secrets-in-search")).toContainText("3 new violations");
  await other.getByRole("link", { name: "See all checks" }).click();
  await expect(other.getByRole("region", { name: "Shared checks" })).toContainText("Group/search-leads");
  await expect(other.getByRole("region", { name: "Shared checks" })).not.toContainText("# admin");
  await other.close();
});

test("verdicts follow the text, a mistake names its line, and the file is kept and saved", async ({ page, demo }) => {
  await page.goto(`${demo}#/checks`);
  await page.getByRole("button", { name: "Start from today's access" }).click();
  await expect(page.getByRole("heading", { name: "All 10 checks hold." })).toBeVisible();
  await policyEditor(page).focus();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(
    "  - {name: mine, can: {verbs: get, resources: secrets, namespaces: payments}, never: Group/storefront-developers, indirect: true}\n  - {name: typo, can: {verbs: get, resources: secerts}, only: []}\n",
  );
  await expect(
    page.getByRole("heading", { name: "Of 12 checks, 1 is violated, 1 has an error and 10 hold." }),
  ).toBeVisible();
  await expect(page.getByRole("list", { name: "Problems" })).toContainText(
    /rbac-policy\.yaml:\d+ There is no resource "secerts"/,
  );
  await page.reload();
  await page.getByRole("link", { name: "Why storefront-developers violates mine" }).click();
  await expect(card(page, "mine").getByRole("list", { name: /^From storefront-developers/ })).toContainText(
    "kustomize-controller",
  );
  expect(String(await downloaded(page, page.getByRole("button", { name: "Save the policy file" })))).toMatch(
    /^# Rules for who[^]*name: typo/,
  );
});

test("Changes replays an audit log", async ({ page, demo }) => {
  await page.goto(`${demo}#/changes`);
  await paste(page, objectsToYaml([role("payments/settings-reader", [rule("get", "core", "configmaps")])]), "Change");
  await page.getByLabel("Replay an audit log").setInputFiles("e2e/cases/changes/audit.log");
  await expect(page.getByRole("list", { name: "Requests that would be refused" })).toHaveText(
    /payments\/ledger 1 time.*list configmaps in namespace payments/,
  );
});
