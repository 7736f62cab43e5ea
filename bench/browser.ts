/** The app in Chromium, on the big cluster. */
import { gzipSync } from "node:zlib";
import { type Browser, chromium, type Page } from "@playwright/test";
import { CHROMIUM_FLAGS, ensureChromium } from "../scripts/test-tools.ts";
import type { ControlPlane } from "../scripts/control-plane.ts";
import { fetchingLists } from "./live.ts";
import { EVERYWHERE, generate } from "./generate.ts";
import { listOf, quantile, race, report, serve } from "./measure.ts";

type Row = Parameters<typeof report>;

const ROUNDS = 5;

/** An address, and what is on the page once it is drawn. */
const SCREENS = {
  Roles: ["roles?role=admin", ".role-detail:has(.node) .rule-row:not(.table-head)"],
  Subjects: [`subjects?user=${EVERYWHERE}`, "[data-cell]"],
  Namespaces: ["namespaces?namespace=tenant-7", ".pane .card"],
  "Who can": ["who-can?verb=get&resource=secrets", ".holder"],
  Findings: ["findings", ".result, .state strong"],
  Risks: ["risks", ".triage-group"],
  "Escalation paths": ["risks?tab=paths", ".path, .state strong"],
  "Access graph": ["access-graph?target=node", ".react-flow__node"],
  Review: ["review", ".review-row:not(.table-head)"],
  Checks: ["checks", ".cm-editor"],
  Changes: ["changes", ".cm-editor"],
  Explain: ["explain", ".cm-lineWrapping"],
  Fleet: ["fleet", "main table, .state strong"],
  History: ["history", ".state strong"],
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
export async function benchBrowser(plane: ControlPlane): Promise<void> {
  const source = `--kubeconfig ${plane.kubeconfig("explorer")}`;
  const [rounds, fetches]: [Row[][], number[]] = [[], []];
  while (rounds.length < ROUNDS) {
    fetches.push((await race({ bare: fetchingLists(plane) }, 1)).bare.ms);
    rounds.push([await firstGraph(source), ...(await visit(source))]);
  }
  for (const [index, [work, , unit, goal]] of (rounds[0] ?? []).entries()) {
    const median = quantile(
      rounds.map((rows) => rows[index]?.[1] ?? NaN),
      0.5,
    );
    report(work, median, unit, goal?.of ? { ...goal, baseline: quantile(fetches, 0.5) } : goal);
  }
}

const OF_FETCH = "fetching five lists";

async function newPage(): Promise<[Page, Browser]> {
  const browser = await chromium.launch({ executablePath: await ensureChromium(), args: CHROMIUM_FLAGS });
  return [await browser.newPage({ viewport: { width: 1280, height: 800 } }), browser];
}

/**
 * The server reads its cluster as soon as it listens, so it is started last, just before this clock.
 * The page is polled here because Playwright's own waiting backs off to a look every half second.
 */
async function timeToOpen(page: Page, url: string, selector: string): Promise<number> {
  const opened = performance.now();
  await page.goto(url, { waitUntil: "commit" });
  await page.evaluate(
    `new Promise(function look(resolve) { document.querySelector(${JSON.stringify(selector)}) ? resolve() : setTimeout(look, 25, resolve); })`,
  );
  return performance.now() - opened;
}

async function firstGraph(source: string): Promise<Row> {
  const [page, browser] = await newPage();
  const server = await serve(source);
  const ms = await timeToOpen(page, `${server.url}#/${SCREENS.Roles[0]}`, SCREENS.Roles[1]);
  await browser.close();
  server.stop();
  return ["Browser, live: the first usable role graph", ms, "ms", { of: OF_FETCH, atMost: 1.75 }];
}

async function visit(source: string): Promise<Row[]> {
  const rows: Row[] = [];
  const note = (...row: Row): void => void rows.push(row);
  const [page, browser] = await newPage();
  await page.addInitScript(`window.longTasks = [];
    new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((task) => task.duration))).observe({ type: "longtask" });`);
  const scripts: Promise<Buffer>[] = [];
  let first: number | undefined;
  page.on("response", (response) => response.url().endsWith(".js") && scripts.push(response.body()));
  // Other screens are fetched ahead once the source has been read.
  page.on("response", (response) => response.url().includes("/summary") && (first ??= scripts.length));
  const server = await serve(source);
  const complete = await timeToOpen(page, server.url, SCREENS.Overview[1]);
  const bytes = (await Promise.all(scripts.slice(0, first))).reduce((sum, script) => sum + gzipSync(script).length, 0);
  note("Browser, live: the Overview complete", complete, "ms", { of: OF_FETCH, atMost: 3 });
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
