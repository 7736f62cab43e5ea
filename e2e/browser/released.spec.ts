/** What each release left in browsers and in mail. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { go, test } from "../support/browser.ts";
import { ROOT } from "../support/command.ts";

for (const release of readdirSync(path.join(ROOT, "e2e/frozen"))) {
  const frozen = (name) => path.join(ROOT, "e2e/frozen", release, name);
  const json = (name) => JSON.parse(readFileSync(frozen(name), "utf8"));

  test(`links and short links of ${release} keep opening`, async ({ page, start }) => {
    const url = await start(["--demo", "--data-dir", frozen("short-links")]);
    const [id] = readdirSync(frozen("short-links"));
    const short = { hash: `#/subjects?user=tester&stored=${id}&source=link`, shows: "Can become cluster-admin" };
    for (const { hash, shows } of [...json("links.json"), short]) {
      await page.goto("about:blank");
      await page.goto(url + hash);
      await expect(page.getByText(shows)).toBeVisible();
    }
  });

  // Drafts have had one format.
  if (!existsSync(frozen("drafts.json"))) continue;
  test(`drafts of ${release} open with their text and settings`, async ({ page, demo }) => {
    await page.addInitScript((drafts) => {
      for (const [key, draft] of Object.entries(drafts)) sessionStorage.setItem(key, JSON.stringify(draft));
    }, json("drafts.json"));
    await page.goto(`${demo}#/manifests`);
    await expect(page.getByRole("textbox", { name: "Manifests" })).toContainText("auditor");
    await expect(page.getByLabel("Default namespace")).toHaveValue("shop");
    await go(page, "Changes");
    await expect(page.getByRole("textbox", { name: "Change" })).toContainText("serving-only");
    await expect(page.getByLabel("Remove extra permissions")).toBeChecked();
    await expect(page.getByRole("button", { name: "Do not delete RoleBinding shop/lead" })).toBeVisible();
    await go(page, "Explain");
    await expect(page.getByRole("list", { name: "Denials" })).toContainText("indexer");
  });
}
