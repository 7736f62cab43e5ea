import { expect } from "@playwright/test";
import { caseText, go, paste, test } from "../support/browser.ts";

test("near misses are dashed, and one click splits the selector and fills the role", async ({ page, demo }) => {
  await page.goto(`${demo}#/manifests`);
  await paste(page, caseText("selector-and-for-or.yaml"));
  const graph = page.getByRole("group", { name: "Graph of pod-janitor" });
  for (const name of ["pod-reader", "pod-deleter"]) {
    await expect(graph.getByRole("link", { name: `${name} Near miss` }).locator("..")).toHaveCSS(
      "outline-style",
      "dashed",
    );
  }
  await expect(graph.getByRole("link", { name: /^pod-janitor 0 rules/ })).toBeVisible();
  await graph.getByRole("link", { name: "pod-reader Near miss" }).click();
  await expect(page.getByRole("region", { name: /Why a role does not feed/ })).toContainText(
    /pod-reader meets reader=true.*pod-reader lacks delete=true/,
  );
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Apply fix" }).click();
  await expect(graph.getByRole("link", { name: /^pod-janitor 2 rules/ })).toBeVisible();
  await expect(page.getByRole("textbox", { name: "Manifests" })).toContainText("# Repeating --aggregation-rule");
  await go(page, "Findings");
  await expect(page.getByText("No findings")).toBeVisible();
});

test("a cluster's finding shows on the role's page, with its fix as a diff", async ({ page, demo }) => {
  await page.goto(`${demo}#/roles?role=on-call`);
  await page.getByRole("link", { name: /^\d+ findings?$/ }).click();
  await page.getByRole("button", { name: "Correct the label of pause-queues" }).click();
  await expect(page.getByRole("group", { name: "the fix as a diff" })).toContainText(
    /\+ +shop.example\/aggregate-to-on-call/,
  );
});

test("a fix tells who gains and loses by it, also where the text is not in the editor", async ({ page, start }) => {
  await page.goto(`${await start(["-f", "e2e/cases/selector-and-for-or.yaml"])}#/findings`);
  await page.getByRole("button", { name: "Split the selector" }).click();
  await expect(page.getByRole("region", { name: "What the fix changes" })).toContainText(
    /gains 4 permissions.*User tester/,
  );
});
