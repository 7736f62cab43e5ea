import axe from "axe-core";
import { expect } from "@playwright/test";
import { caseText, faultsIn, test } from "../support/browser.ts";

const LEDGER = "subjects?user=system:serviceaccount:payments:ledger";
const POLICY =
  "{format: rolegraph-policy, version: 1, checks: [{name: c0, can: {verbs: bind, resources: roles}, only: []}, {name: c1}]}";
/** An address, what is there once it is drawn, and buttons to press first. */
const VIEWS = [
  ["overview", "marketplace-partners"],
  ["roles?role=on-call&feeder=cordon-nodes", "Only cordon-nodes gives"],
  ["roles?role=cloud-provisioner&view=list&panel=yaml&p.kind=ClusterRole&p.name=observer", "clusterRoleSelectors"],
  ["subjects", "Choose a subject"],
  ["me", "Nobody is signed in here"],
  [`${LEDGER}&panel=proof&p.verb=get&p.resource=secrets`, "Allowed for named objects only"],
  ["who-can?verb=get&resource=secrets&open=Group//platform-admins", "bound by"],
  ["findings", "matchLabels", "Split the selector"],
  ["risks?open=cluster-admin:Group//platform-admins::cluster-admin", "Narrowest repair"],
  ["risks?subject=Group//storefront-leads&panel=risks", "Accept all"],
  ["access-graph", "Plan of"],
  ["namespaces?namespace=payments", "Can run pods"],
  ["review", "Drop member lists", "Members"],
  ["review?by=group", "auditor-1"],
  ["fleet", "Have a path to cluster-admin"],
  ["history", "Nothing was recorded from"],
  ["risks?tab=paths", "See the edits that close these"],
  [`checks?policy=${encodeURIComponent(POLICY)}&open=c0+Group//platform-admins`, "Smallest cut"],
  ["changes", "Opens", "A feeder of view that reads Secrets"],
  ["changes?tab=apply&group=search-leads", "A grant that lets"],
  ["changes?tab=compare&left=ClusterRole/edit&right=ClusterRole/admin", "Both"],
  ["explain", "Nearly:", "Try an example"],
  ["manifests", "Apply fix", "An aggregated role stays empty"],
  ["roles?role=admin", "Type more", "Search"],
  ["roles?role=view", "characters", "Share"],
];

async function violationsOn(page, colorScheme) {
  await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  return violations.flatMap(({ id, nodes }) => nodes.slice(0, 3).map(({ html }) => `${id}: ${html.slice(0, 160)}`));
}

test.describe("axe finds no violation", () => {
  // One page serves all views, since only the fragment changes. Each view is a test, so each has the whole time limit.
  let page, faults;
  test.beforeAll(async ({ browser, demo }) => {
    page = await (await browser.newContext()).newPage();
    faults = faultsIn(page.context());
    await page.goto(demo);
    await page.evaluate(axe.source);
  });
  test.afterAll(() => page.context().close());

  // The themes differ in nothing but the colours that all views share, so the views take turns.
  for (const [index, [address, drawn, button]] of VIEWS.entries())
    test(`on ${address.slice(0, 60)}`, async ({ demo }) => {
      await page.keyboard.press("Escape");
      await page.goto(`${demo}#/${address}`);
      if (button) await page.getByRole("button", { name: button }).click();
      await expect(page.getByText(drawn).first()).toBeVisible();
      await expect(page.getByRole("status").filter({ hasText: "…" })).toHaveCount(0);
      expect.soft(await violationsOn(page, index % 2 === 0 ? "light" : "dark")).toEqual([]);
      expect(faults.splice(0)).toEqual([]);
    });
});

/** Presses Tab until the target has the focus. */
async function tabTo(page, target, key = "Tab") {
  await target.waitFor();
  for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
    expect(presses).toBeLessThan(60);
    await page.keyboard.press(key);
  }
}

async function activate(page, target, key?) {
  await tabTo(page, target, key);
  await page.keyboard.press("Enter");
}

test("browsing from a role to a subject's proof works by keyboard alone", async ({ page, demo }) => {
  await page.goto(demo);
  await page.getByRole("heading", { name: "Overview" }).waitFor();
  await page.keyboard.press("Control+k");
  await expect(page.getByRole("combobox")).toBeFocused();
  await page.keyboard.type("observer");

  await page.keyboard.press("Enter");
  await activate(page, page.getByRole("group", { name: "Graph of observer" }).getByRole("link", { name: /^scraper/ }));
  await tabTo(page, page.getByRole("link", { name: "get events: allowed" }));
  for (const key of ["ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("region", { name: /list nodes/ })).toBeFocused();
  await expect(page.getByRole("list", { name: "Through scraper" })).toContainText("observe-nodes");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("link", { name: "list nodes: allowed" })).toBeFocused();
});

test("pasting manifests, sharing them and opening the link work by keyboard alone", async ({ page, demo }) => {
  await page.goto(demo);
  await activate(page, page.getByRole("link", { name: "Manifests" }));
  await tabTo(page, page.getByRole("textbox", { name: "Manifests" }));
  await page.keyboard.insertText(caseText("selector-and-for-or-fixed.yaml"));
  await activate(
    page,
    page.getByRole("group", { name: "Graph of pod-janitor" }).getByRole("link", { name: /^pod-reader/ }),
  );
  await activate(page, page.getByRole("button", { name: "Share" }), "Shift+Tab");
  const field = page.getByRole("textbox", { name: "Link", exact: true });
  await tabTo(page, field);
  const link = await field.inputValue();
  await page.keyboard.press("Escape");

  await activate(page, page.getByRole("button", { name: /^Source/ }), "Shift+Tab");
  await page.getByRole("menu").waitFor();
  await page.keyboard.press("End");
  await expect(page.getByRole("menuitem", { name: "Open a link" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("textbox", { name: "Link to open" })).toBeFocused();
  await page.keyboard.insertText(link);
  await page.keyboard.press("Enter");
  await expect(page.getByText("Only pod-reader gives 1 rule")).toBeVisible();
});
