import { readFileSync } from "node:fs";
import path from "node:path";
import { test as base, expect } from "@playwright/test";
import { ControlPlane } from "../../scripts/control-plane.ts";
import { assertOnlyRead } from "./audit-check.ts";
import { ROOT, serve } from "./command.ts";

/** A list that collects the uncaught errors and the breaches of the Content Security Policy of every page in a profile. */
export function faultsIn(context) {
  const faults = [];
  context.on("weberror", (fault) => faults.push(fault.error().message));
  context.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
  return faults;
}

export const test = base.extend({
  /** The address of a server with the demo. */
  demo: [
    async ({ browserName: _ }, use) => {
      const server = await serve(["--demo"]);
      await use(server.url);
      await server.stop();
    },
    { scope: "worker" },
  ],
  plane: [
    async ({ browserName: _ }, use) => {
      const plane = await ControlPlane.start();
      try {
        await plane.settle();
        await use(plane);
        assertOnlyRead(plane);
      } finally {
        plane.stop();
      }
    },
    { scope: "worker", timeout: 180_000 },
  ],
  /** Starts servers that end with the test, and gives their addresses. */
  start: async ({ browserName: _ }, use) => {
    const servers = [];
    await use(async (args, options) => servers[servers.push(await serve(args, options)) - 1].url);
    await Promise.all(servers.map((server) => server.stop()));
  },
  context: async ({ context }, use) => {
    const faults = faultsIn(context);
    await use(context);
    expect(faults).toEqual([]);
  },
  /** Opens an address as a link's recipient would: in a browser profile that has seen nothing yet. */
  freshPage: async ({ browser }, use) => {
    const opened = [];
    await use(async (url) => {
      const context = await browser.newContext();
      opened.push({ context, faults: faultsIn(context) });
      const page = await context.newPage();
      await page.goto(url);
      return page;
    });
    await Promise.all(opened.map(({ context }) => context.close()));
    expect(opened.flatMap(({ faults }) => faults)).toEqual([]);
  },
});

export const caseText = (name) => readFileSync(path.join(ROOT, "e2e/cases", name), "utf8");

export async function paste(page, text, editor = "Manifests") {
  await page.getByRole("textbox", { name: editor, exact: true }).evaluate((element, content) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", content);
    element.focus();
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

export async function go(page, screen) {
  const link = (name) => page.getByRole("navigation", { name: "Screens" }).getByRole("link", { name });
  if (["Findings", "Access graph"].includes(screen) && !(await link(screen).isVisible())) await link("Risks").click();
  await link(screen).click();
}

export async function sharedLink(page) {
  await page.getByRole("button", { name: "Share" }).click();
  return page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
}

export async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFileSync(await download.path());
}

export async function exported(page, title) {
  await page.getByRole("button", { name: "Export" }).click();
  return downloaded(page, page.getByRole("menuitem", { name: title }));
}

/** Waits until nothing on the screen is loading. */
export async function settled(page) {
  await expect(page.locator(".stage > *").first()).toBeVisible();
  await expect(page.getByRole("status").filter({ hasText: "…" })).toHaveCount(0);
}
