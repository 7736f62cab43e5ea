import { expect } from "@playwright/test";
import { caseText, go, paste, sharedLink, test } from "../support/browser.ts";

const SECRET = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {password: hunter2}\n";

test("pasted manifests are analysed in the tab, sent nowhere and kept over a reload", async ({ page, demo }) => {
  const sent = [];
  page.on("request", (request) => sent.push(request.url() + (request.postData() ?? "")));
  await page.goto(`${demo}#/manifests`);
  await paste(page, `${caseText("view-flows-into-edit.yaml")}${SECRET}---\nkind: Role\nrules: [\n}\n`);
  await expect(page.getByText("Read 2 objects")).toBeVisible();
  await expect(page.getByText("Ignored 1 of other kinds")).toBeVisible();
  await expect(page.getByRole("region", { name: "Findings" })).toContainText(/pasted\.yaml:\d+.*left out/);

  await page.getByRole("link", { name: "tester" }).click();
  await page.getByRole("searchbox", { name: "Filter resources" }).fill("crates");
  await page.getByRole("link", { name: "list crates.fruit.example.com: allowed" }).click();
  await page.getByRole("link", { name: "pasted.yaml:12" }).click();
  await page.reload();
  await expect(page.getByRole("textbox", { name: "Manifests" })).toContainText("crate-view");
  expect(sent.filter((each) => /crate|tester|hunter2/.test(each))).toEqual([]);
});

test("a shared link opens the same graph and selection in a fresh profile", async ({ page, freshPage, demo }) => {
  await page.goto(`${demo}#/manifests`);
  await paste(page, caseText("selector-and-for-or-fixed.yaml") + SECRET);
  await page.getByRole("link", { name: "See its rules" }).click();
  await page
    .getByRole("group", { name: "Graph of pod-janitor" })
    .getByRole("link", { name: /^pod-deleter/ })
    .click();
  const link = await sharedLink(page);

  const other = await freshPage(link);
  await expect(other.getByText("Only pod-deleter gives 1 rule")).toBeVisible();
  await go(other, "Who can");
  await other.getByRole("combobox", { name: "Resource or URL" }).fill("po");
  await other.keyboard.press("Enter");
  await expect(other.getByRole("link", { name: "tester", exact: true })).toBeVisible();

  // Opening a link leaves the editor's own text alone.
  await page.goto(link);
  await page.keyboard.press("Escape");
  await go(page, "Manifests");
  await expect(page.getByRole("textbox", { name: "Manifests" })).toContainText("pod-reader");

  await expect((await freshPage(link.slice(0, -40))).getByRole("alert")).toContainText("damaged or incomplete");
});

test("a dropped UTF-16 file is read, and a downloaded snapshot opens again", async ({ page, demo }) => {
  await page.goto(`${demo}#/roles`);
  await page.getByRole("button", { name: "Share" }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Snapshot" }).click(),
  ]);
  await page.keyboard.press("Escape");
  await go(page, "Manifests");
  await page.getByLabel("Files", { exact: true }).setInputFiles(await download.path());
  await expect(page.getByText("Over a snapshot of demo")).toBeVisible();

  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "cycle.yaml"));
      return transfer;
    },
    [...Buffer.from(`\uFEFF${caseText("cycle.yaml")}`, "utf16le")],
  );
  await page.getByRole("region", { name: "Role graph" }).dispatchEvent("drop", { dataTransfer });
  await expect(page.getByText("Read a snapshot and 3 objects")).toBeVisible();
});

test("the search finds a workload and opens its account", async ({ page, demo }) => {
  await page.goto(demo);
  await page.getByRole("button", { name: "Search" }).click();
  await page.keyboard.type("fraud");
  await page.getByRole("option", { name: /Deployment, runs as fraud-check/ }).click();
  await expect(page.getByRole("heading", { name: "payments/fraud-check" })).toBeVisible();
});

test("a long text keeps its last key over a reload", async ({ page, demo }) => {
  await page.goto(`${demo}#/manifests`);
  const buffer = Buffer.from(`#\n${caseText("selector-and-for-or-fixed.yaml")}${"# padding\n".repeat(20_000)}`);
  await page.getByLabel("Files", { exact: true }).setInputFiles({ name: "long.yaml", mimeType: "text/yaml", buffer });
  await page.getByRole("textbox", { name: "Manifests" }).getByText("#", { exact: true }).click();
  await page.keyboard.insertText(" just typed");
  await page.reload();
  await expect(page.getByRole("textbox", { name: "Manifests" })).toContainText("just typed");
});

test("going to the editor never switches the source without a word", async ({ page, demo }) => {
  await page.goto(`${demo}#/overview`);
  await go(page, "Manifests");
  await paste(page, caseText("cycle.yaml"));
  await go(page, "Roles");
  await expect(page.getByText("Every screen now answers for the pasted manifests.")).toBeVisible();
  await page.getByRole("link", { name: "Back to Demo cluster" }).click();
  await expect(page.getByRole("list", { name: "Roles" })).toContainText("on-call");
});
