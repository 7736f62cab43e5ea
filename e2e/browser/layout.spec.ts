import { expect } from "@playwright/test";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { go, settled, test } from "../support/browser.ts";
import { scratchFile } from "../support/command.ts";
import { fileOf } from "../support/objects.ts";

const LEDGER = "subjects?user=system:serviceaccount:payments:ledger";

test("at 390 px no screen is wider than the phone, and tables keep their main columns in view", async ({
  page,
  demo,
}) => {
  await page.setViewportSize({ width: 390, height: 844 });
  for (const view of [
    "overview",
    "who-can?verb=get&resource=secrets",
    "findings",
    "risks",
    "risks?tab=paths",
    "checks",
    "changes",
    "explain",
    "roles?role=on-call",
  ]) {
    await page.goto(`${demo}#/${view}`);
    await settled(page);
    const wide = await page
      .locator("body, .stage, .screen, .scroll")
      .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className));
    expect.soft(wide, view).toEqual([]);
  }
  const source = page.getByRole("columnheader", { name: "Comes from" });
  await source.scrollIntoViewIfNeeded();
  await expect(source).toBeInViewport({ ratio: 1 });

  await page.goto(`${demo}#/${LEDGER}`);
  await page.getByRole("link", { name: /^deletecollection configmaps/ }).scrollIntoViewIfNeeded();
  await expect(page.getByRole("rowheader", { name: "configmaps" })).toBeInViewport({ ratio: 0.9 });
});

test("at 1280 px a panel leaves the graph and the matrix in view", async ({ page, demo }) => {
  for (const [view, subject] of [
    [
      "roles?role=on-call&panel=yaml&p.kind=ClusterRole&p.name=on-call",
      page.getByRole("group", { name: "Graph of on-call" }),
    ],
    [`${LEDGER}&panel=proof&p.verb=get&p.resource=secrets`, page.getByRole("grid")],
  ]) {
    await page.goto(`${demo}#/${view}`);
    await settled(page);
    const [box, panel] = [await subject.boundingBox(), await page.getByRole("region", { name: /: / }).boundingBox()];
    expect(box.x + box.width).toBeLessThanOrEqual(panel.x + 1);
    await expect.poll(() => subject.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
  }
});

test("a lit feeder is scrolled into view", async ({ page, demo }) => {
  await page.setViewportSize({ width: 1280, height: 520 });
  await page.goto(`${demo}#/roles?role=admin&feeder=system:aggregate-to-admin`);
  await expect(page.getByRole("group", { name: "Graph of admin" }).locator("[aria-current]")).toBeInViewport({
    ratio: 1,
  });
});

test("the overview folds findings of one kind, and a folded list opens", async ({ page, demo, start }) => {
  await page.goto(`${demo}#/manifests`);
  const template = (name) => ({
    name,
    mimeType: "text/yaml",
    buffer: Buffer.from("kind: Role\nmetadata:\n  {{- include }}\n"),
  });
  await page.getByLabel("Files", { exact: true }).setInputFiles([..."abcdef"].map((name) => template(`${name}.yaml`)));
  await page.getByText("Partial:").waitFor();
  await go(page, "Overview");
  await expect(page.getByRole("region", { name: "Findings" }).getByRole("listitem")).toHaveText([
    /a\.yaml.*Helm.*\+5 alike/,
  ]);

  const users = Array.from({ length: 18 }, (_, index) => `user-${index + 10}`);
  const file = fileOf("many.json", [role("r", [rule("get", "core", "pods")]), binding("b", "r", ...users)]);
  await page.goto(`${await start(["-f", file])}#/roles?role=r&panel=yaml&p.kind=ClusterRole&p.name=r`);
  await page.getByRole("button", { name: "What breaks if it is deleted?" }).click();
  await page.getByRole("button", { name: "and 10 more" }).click();
  await expect(page.getByRole("link", { name: "user-27" })).toBeVisible();
});

test("at 390 px the menu shows a long context name whole", async ({ page, start }) => {
  const name = "arn:aws:eks:eu-central-1:123456789012:cluster/production-payments-blue";
  const kubeconfig = scratchFile("long.kubeconfig", {
    contexts: [{ name, context: { cluster: "unused" } }],
    clusters: [{ name: "unused", cluster: { server: "https://127.0.0.1:1" } }],
  });
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto(`${await start(["--kubeconfig", kubeconfig])}#/overview?source=demo`);
  await page.getByRole("button", { name: /^Source/ }).click();
  await expect(page.getByText(name)).toBeInViewport({ ratio: 1 });
  expect(await page.getByRole("menu").evaluate((menu) => menu.scrollWidth - menu.clientWidth)).toBe(0);
});
