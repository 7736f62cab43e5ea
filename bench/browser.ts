/** The app in Chromium, on the big cluster. */
import { gzipSync } from "node:zlib";
import { chromium, type Page } from "@playwright/test";
import { CHROMIUM_FLAGS, ensureChromium } from "../scripts/test-tools.ts";
import { EVERYWHERE, generate } from "./generate.ts";
import { listOf, quantile, report, serve } from "./measure.ts";

type Row = Parameters<typeof report>;

const ROUNDS = 5;

/** An address, and what is on the page once it is drawn. */
const SCREENS = {
  Roles: ["roles?role=admin", ".role-detail:has(.node) .rule-row:not(.table-head)"],
  Subjects: [`subjects?user=${EVERYWHERE}`, "[data-cell]"],
  "Who can": ["who-can?verb=get&resource=secrets", ".holder"],
  Findings: ["findings", ".result, .state strong"],
  Risks: ["risks", ".result"],
  "Escalation paths": ["risks?tab=paths", ".path, .state strong"],
  Changes: ["changes", ".cm-editor"],
  Explain: ["explain", ".cm-lineWrapping"],
  Overview: ["overview", ".overview:not(:has(.loading)) .entry"],
} as const;

/** In the page: from following a link until the frame after `selector` first matches. */
function timeToDraw(page: Page, address: string, selector: string): Promise<number> {
  return page.evaluate(`new Promise((resolve) => {
    const [old, started] = [new Set(document.querySelectorAll(${JSON.stringify(selector)})), performance.now()];
    const source = location.hash.match(/\\b(context|cluster)=[^&]*/g) ?? [];
    location.hash = ${JSON.stringify(`#/${address}${address.includes("?") ? "&" : "?"}`)} + source.join("&");
    const isDrawn = () => [...document.querySelectorAll(${JSON.stringify(selector)})].some((element) => !old.has(element));
    const look = () => requestAnimationFrame(() => (isDrawn() ? setTimeout(() => resolve(performance.now() - started)) : look()));
    look();
  })`);
}

function longestTask(page: Page): Promise<number> {
  return page.evaluate("Math.max(0, ...window.longTasks.splice(0))");
}

/** Every figure is that of a first visit, so each round has a new server and a new browser. */
export async function benchBrowser(source: string): Promise<void> {
  const rounds: Row[][] = [];
  while (rounds.length < ROUNDS) rounds.push(await visit(source));
  for (const [index, [work, , unit, goal]] of (rounds[0] ?? []).entries())
    report(
      work,
      quantile(
        rounds.map((rows) => rows[index]?.[1] ?? NaN),
        0.5,
      ),
      unit,
      goal,
    );
}

async function visit(source: string): Promise<Row[]> {
  const rows: Row[] = [];
  const note = (...row: Row): void => void rows.push(row);
  const server = await serve(source);
  const browser = await chromium.launch({ executablePath: await ensureChromium(), args: CHROMIUM_FLAGS });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.addInitScript(`window.longTasks = [];
    new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((task) => task.duration))).observe({ type: "longtask" });`);
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => response.url().endsWith(".js") && scripts.push(response.body()));
  const opened = performance.now();
  await page.goto(server.url);
  await page.locator(".overview").waitFor({ timeout: 120_000 });
  const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
  await page.locator(SCREENS.Overview[1]).first().waitFor({ timeout: 120_000 });
  note("Browser: from opening until the source is read and audited", performance.now() - opened, "ms");
  note("Compressed JavaScript of the first screen", bytes / 1000, "KB", { atMost: 250 });
  await page.waitForTimeout(1500);
  await longestTask(page);

  for (const [name, [address, selector]] of Object.entries(SCREENS)) {
    note(`${name} is drawn in`, await timeToDraw(page, address, selector), "ms", { atMost: 300 });
    await page.waitForTimeout(500);
  }
  note("Longest task meanwhile (0: none over 50 ms)", await longestTask(page), "ms", { atMost: 100 });

  note("Manifests is drawn in", await timeToDraw(page, "manifests", ".cm-editor"), "ms", { atMost: 300 });
  await page.evaluate(
    `window.pasted = new DataTransfer(); pasted.setData("text/plain", ${JSON.stringify(listOf(generate(5000)))})`,
  );
  await page.waitForTimeout(1500);
  await longestTask(page);
  const pasted = performance.now();
  await page.evaluate(
    'document.querySelector(".cm-content").dispatchEvent(new ClipboardEvent("paste", { clipboardData: pasted, bubbles: true, cancelable: true }))',
  );
  await page.getByText("Read 62,200 objects").waitFor();
  note("The pasted 16 MB file is read in", performance.now() - pasted, "ms");
  await page.waitForTimeout(3000);
  note("Longest task meanwhile", await longestTask(page), "ms", { atMost: 100 });
  await browser.close();
  server.stop();
  return rows;
}
