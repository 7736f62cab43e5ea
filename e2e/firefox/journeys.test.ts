/** The three main journeys in the user's own Firefox, which Playwright cannot drive. */
import puppeteer from "puppeteer-core";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { findFirefox } from "../../scripts/test-tools.ts";
import { serve } from "../support/command.ts";

const server = await serve(["--demo"]);
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: findFirefox(),
  // Processes that Firefox starts ahead of need, or for each site, would take half of its processor time.
  extraPrefsFirefox: {
    "dom.ipc.processPrelaunch.enabled": false,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "fission.autostart": false,
    "extensions.webextensions.remote": false,
    "network.process.enabled": false,
    "browser.newtab.preload": false,
    "ui.prefersReducedMotion": 1,
    "layout.frame_rate": 15,
  },
  defaultViewport: { width: 1280, height: 800 },
});
afterAll(() => Promise.all([browser.close(), server.stop()]));

async function open(url) {
  const context = await browser.createBrowserContext();
  const [page, faults] = [await context.newPage(), []];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  // Leaving a page with an unsaved draft asks first.
  page.on("dialog", (dialog) => void dialog.accept());
  page.setDefaultTimeout(60_000);
  await page.goto(url);
  return page;
}

const click = (page, selector) => page.locator(selector).click();
const shows = (page, selector, words) =>
  vi.waitFor(async () => expect(await page.$eval(selector, (element) => element.textContent)).toMatch(words), {
    timeout: 60_000,
  });

test("browsing from a role to a subject's proof", async () => {
  const page = await open(`${server.url}#/roles?role=observer`);
  await click(page, '[aria-label="Graph of observer"] a[title$="/scraper"]');
  await click(page, 'a[aria-label="list nodes: allowed"]');
  await shows(page, '[aria-label="Through scraper"]', /observer.*observe-nodes/);
});

test("typing manifests, undoing after a reload, and opening their link elsewhere", async () => {
  const page = await open(`${server.url}#/manifests`);
  await click(page, "button::-p-text(An operator extends view and edit)");
  await click(page, '[role="textbox"]');
  await page.keyboard.type("#");
  await page.reload();
  await shows(page, '[role="textbox"]', /#/);
  await page.keyboard.down("Control");
  await page.keyboard.press("z");
  await page.keyboard.up("Control");
  await shows(page, '[role="textbox"]', /^[^#]*widgets-view[^#]*$/);
  await shows(page, '[aria-label="Graph of admin"]', /widgets-edit/);

  await click(page, "button::-p-text(Share)");
  const link = await (await page.waitForSelector('input[aria-label="Link"]')).evaluate(({ value }) => value);
  await shows(await open(link), '[aria-label="Graph of admin"]', /widgets-edit/);
});

test("trying a change, and asking who can afterwards", async () => {
  const page = await open(`${server.url}#/changes`);
  await click(page, "button::-p-text(A feeder of view that reads Secrets)");
  await shows(page, '[aria-label="What it opens"]', /Can read Secrets.*auditors/);
  await click(page, "a::-p-text(Explore the state after)");
  await click(page, "nav a::-p-text(Who can)");
  await page.locator('input[placeholder^="secrets"]').fill("secre");
  await click(page, '[role="option"]');
  await shows(page, '[role="list"][aria-label="Subjects"]', /auditors/);
});
