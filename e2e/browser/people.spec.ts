import { expect } from "@playwright/test";
import { downloaded, exported, sharedLink, test } from "../support/browser.ts";
import { rolegraphJson, scratchFile } from "../support/command.ts";

const upload = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

test("a dropped member list stays in the tab, reaches every answer, and goes into a link only by choice", async ({
  page,
  demo,
  freshPage,
}) => {
  const sent = [];
  page.on("request", (request) => sent.push(request.url() + request.postData()));
  await page.goto(`${demo}#/review`);
  await expect(page.getByText("The members of 1 group are unknown: support.")).toBeVisible();
  await page.getByRole("button", { name: /^Members/ }).click();
  await page.getByLabel("Choose files").setInputFiles(upload("wrong.csv", "a,b"));
  await expect(page.getByText("wrong.csv is no member list")).toBeVisible();
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["User;Group\nhelper-1;support"], "people.csv"));
    return transfer;
  });
  await page.getByText("Drop member lists").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByText("Answers know 17 users in 13 groups.")).toBeVisible();
  await page.keyboard.press("Escape");
  await page.getByRole("searchbox", { name: "Filter rows" }).fill("helper");
  await expect(page.getByRole("table", { name: "Access review" })).toContainText(/helper-1.*checkout.*support/);
  expect((await exported(page, "Printable page")).toString()).toMatch(/helper-1.*Keep/s);
  expect(sent.join()).not.toContain("helper-1");

  const bare = await sharedLink(page);
  await page.getByRole("checkbox", { name: "Include who is in which group" }).check();
  const field = page.getByRole("textbox", { name: "Link", exact: true });
  await expect(field).not.toHaveValue(bare);
  const other = await freshPage(bare);
  await expect(other.getByText("No row among what could be read")).toBeVisible();
  await other.goto(await field.inputValue());
  await expect(other.getByRole("table", { name: "Access review" })).toContainText("helper-1");
  await other.close();
});

test("a namespace shows who is in it and what crosses its border, and leads to who can get in by steps", async ({
  page,
  demo,
}) => {
  await page.goto(`${demo}#/namespaces?namespace=storefront-staging`);
  const card = (name) => page.getByRole("region", { name, exact: true });
  await expect(card("Can administer")).toContainText("storefront-leads");
  await expect(card("Reaches in")).toContainText("delivery/deployer");
  await expect(card("Reaches out")).toContainText(/migration.*cluster-admin/);
  const shown = page.url();

  await page.goto(shown.replace(/namespace=[^&]*/, "namespace=default"));
  await expect(card("Reaches in")).toContainText("No account of another namespace is bound here.");
  await page.goto(shown);
  await expect(card("Risks")).toContainText("Can become cluster-admin");
  await page.getByText("Inherited from cluster-wide bindings").click();
  await expect(card("Can administer, cluster-wide")).toContainText("platform-admins");
  await page.getByRole("link", { name: "Also by escalation" }).click();
  await page
    .getByRole("list", { name: "From checkout-developers to request" })
    .getByRole("link", { name: /in checkout-staging/ })
    .click();
  await expect(page.getByRole("list", { name: "Through developers" })).toContainText("kustomizations");
});

test("an access graph that does not fit says so", async ({ page, demo }) => {
  await page.setViewportSize({ width: 2400, height: 1400 });
  await page.goto(`${demo}#/access-graph`);
  const graph = page.getByRole("group", { name: "Access graph" });
  await expect(graph.getByRole("link", { name: "Expand 5 groups" })).toBeAttached();
  await expect(page.getByText("Scroll or drag to see the rest")).toBeHidden();
  await page.setViewportSize({ width: 1000, height: 500 });
  await expect(page.getByText("Scroll or drag to see the rest")).toBeVisible();
});

test("the access graph expands, proves an edge, exports, and keeps its address", async ({ page, demo }) => {
  await page.goto(`${demo}#/access-graph`);
  const graph = page.getByRole("group", { name: "Access graph" });
  await graph.getByRole("link", { name: "Expand 5 groups" }).click();
  await graph.getByRole("link", { name: "Expand storefront-developers" }).click();
  await graph.getByRole("link", { name: /^Proof: deployer in storefront-staging/ }).click();
  await page.reload();
  await expect(graph.getByRole("link", { name: /^intern-1/ })).toBeAttached();
  await expect(page.getByRole("list", { name: "Through deployer" })).toContainText("deployments");
  await page.keyboard.press("Escape");
  for (const format of ["SVG", "DOT"])
    expect((await exported(page, `Graph as ${format}`)).toString()).toContain("intern-1");
  await page.getByRole("link", { name: "List", exact: true }).click();
  await expect(page.getByRole("list", { name: "Access graph" })).toContainText("intern-1 is in storefront-developers");
});

test("what is accepted in the browser is accepted by the command, and what has expired comes back", async ({
  page,
  demo,
}) => {
  await page.goto(`${demo}#/risks`);
  const row = page.getByRole("list", { name: "Risks" }).getByRole("link", { name: /platform-admins/ });
  await row.click();
  await page.getByRole("button", { name: "Accept all that platform-admins has" }).click();
  await page.getByLabel("Reason").fill("They run the cluster");
  await page.getByLabel("Owner").fill("platform");
  await page.getByRole("button", { name: "Add to the baseline" }).click();
  await expect(page.getByText("The baseline accepts 2 results.")).toBeVisible();
  await expect(row).toHaveCount(0);
  await page.getByRole("link", { name: "Review and save it" }).click();
  const saved = (await downloaded(page, page.getByRole("button", { name: "Save" }))).toString();
  expect(
    (await rolegraphJson(["risks", "--demo", "--baseline", scratchFile("from-browser.json", saved)])).accepted,
  ).toBe(1);

  const older = saved
    .replace(/"expires":"[^"]*"/, '"expires":"2020-01-01"')
    .replace('cluster-admin Group//platform-admins"', 'cluster-admin Group//gone"');
  await page.getByLabel("Open a baseline").setInputFiles(upload("older.json", older));
  await expect(page.getByRole("region", { name: "Expired" })).toContainText("They run the cluster, owner platform");
  await expect(row).toBeVisible();
  await page.getByRole("region", { name: "No longer occurs" }).getByRole("button", { name: "Remove it" }).click();
  await expect(page.getByRole("region", { name: "No longer occurs" })).toHaveCount(0);
});
