/** Nothing typed is lost. */
import { inflateRawSync } from "node:zlib";
import { expect } from "@playwright/test";
import fc from "fast-check";
import { caseText, downloaded, go, paste, test } from "../support/browser.ts";
import { SEED } from "../support/seed.ts";

const editorOf = (page) => page.getByRole("textbox", { name: "Manifests", exact: true });
const file = (name, text) => ({ name, mimeType: "text/yaml", buffer: Buffer.from(text) });
const addTo = (page, ...files) => page.getByLabel("Files", { exact: true }).setInputFiles(files);
const stored = (page) =>
  page.evaluate(() => JSON.parse(sessionStorage.getItem("rolegraph.manifests"))?.value.files ?? []);

test("any edits, undos, removals, reloads and file switches lose nothing", async ({ page, demo }) => {
  await page.goto(`${demo}#/manifests`);
  await addTo(page, file("a.yaml", "# a"), file("b.yaml", "# b"), file("c.yaml", "# c"));
  const history = [[], ["a", "b", "c"].map((name) => ({ name: `${name}.yaml`, text: `# ${name}` }))];
  let at = 1;
  // Files are read in the background, so an earlier reload would come before they were added.
  await expect.poll(() => stored(page)).toEqual(history[at]);
  const did = (files) => history.splice(++at, Infinity, files);
  const openName = async () =>
    (await page.getByRole("button", { name: /^Remove \S+\.yaml/ }).getAttribute("aria-label")).slice("Remove ".length);
  const press = async (keys) => (await editorOf(page).focus(), page.keyboard.press(keys));
  const actions = {
    async edit(step) {
      const [name, files] = [await openName(), history[at]];
      await press("Control+End");
      await page.keyboard.insertText(` ${step}`);
      did(
        files.length === 0
          ? [{ name, text: ` ${step}` }]
          : files.map((each) => (each.name === name ? { name, text: `${each.text} ${step}` } : each)),
      );
    },
    undo: () => ((at = Math.max(0, at - 1)), press("Control+z")),
    redo: () => ((at = Math.min(history.length - 1, at + 1)), press("Control+Shift+z")),
    reload: () => page.reload(),
    async remove() {
      const name = await openName();
      if (history[at].length === 0) return;
      await page.getByRole("button", { name: `Remove ${name}` }).dblclick();
      did(history[at].filter((each) => each.name !== name));
    },
    switch: (step) =>
      history[at].length > 1 &&
      page.getByRole("combobox", { name: /^Open file/ }).selectOption({ index: step % history[at].length }),
  };
  const kinds = fc.constantFrom("edit", "edit", "edit", "undo", "undo", "redo", "reload", "remove", "switch", "switch");
  const sequence = ["reload", "edit", "switch", "undo", ...fc.sample(kinds, { seed: SEED, numRuns: 50 })];
  for (const [step, kind] of sequence.entries()) {
    await actions[kind](step);
    await expect.poll(() => stored(page), `${kind} at step ${step}`).toEqual(history[at]);
    const name = await openName();
    if (history[at].length > 0)
      await expect(editorOf(page)).toHaveText(history[at].find((each) => each.name === name).text);
  }
});

test("a fix can be undone from any screen", async ({ page, demo }) => {
  await page.goto(`${demo}#/manifests`);
  await paste(page, caseText("selector-and-for-or.yaml"));
  const before = await stored(page);
  await page.getByRole("button", { name: "Apply fix" }).click();
  await expect(page.getByRole("link", { name: /^pod-janitor 2 rules/ })).toBeVisible();
  await page.keyboard.press("Control+z");
  await expect(page.getByRole("link", { name: /^pod-janitor 0 rules/ })).toBeVisible();

  await go(page, "Findings");
  await page.getByRole("button", { name: "Split the selector" }).click();
  await expect(page.getByRole("region", { name: "What the fix changes" })).toContainText(
    /gains 4 permissions.*User tester/,
  );
  await page.getByRole("button", { name: "Apply fix" }).click();
  await page.getByRole("button", { name: "Undo" }).click();
  expect(await stored(page)).toEqual(before);
});

test("two tabs keep a draft each, and a full store is told before and after a reload", async ({
  page,
  demo,
  context,
}) => {
  const other = await context.newPage();
  for (const [tab, text] of [
    [page, "# first"],
    [other, "# second"],
  ]) {
    await tab.goto(`${demo}#/manifests`);
    await paste(tab, text);
  }
  await page.reload();
  await expect(editorOf(page)).toHaveText("# first");

  await other.evaluate(() => {
    for (let size = 1 << 23, key = 0; size > 0;) {
      try {
        sessionStorage.setItem(`${key++}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await paste(other, "# more ".repeat(100));
  await expect(other.getByText("no room to keep this text")).toBeVisible();
  other.on("dialog", (dialog) => dialog.accept());
  await other.reload();
  await expect(other.getByText("could not be kept")).toBeVisible();
});

test("closing the tab asks first, until the files are saved", async ({ page, demo }) => {
  const asks = () => page.evaluate(() => !window.dispatchEvent(new Event("beforeunload", { cancelable: true })));
  const text = caseText("cycle.yaml");
  await page.goto(`${demo}#/manifests`);
  expect(await asks()).toBe(false);
  await paste(page, text);
  expect(await asks()).toBe(true);
  expect(String(await downloaded(page, page.getByRole("button", { name: "Save pasted.yaml" })))).toBe(text);
  expect(await asks()).toBe(false);

  await page.locator("input[type=file]").first().setInputFiles(file("b.yaml", "# b"));
  const archive = await downloaded(page, page.getByRole("button", { name: "Save all files" }));
  // In a zip archive, each file's content follows its name.
  const contentOf = (name) => String(inflateRawSync(archive.subarray(archive.indexOf(name) + name.length)));
  expect(["pasted.yaml", "b.yaml"].map(contentOf)).toEqual([text, "# b"]);
});

test("dropped files go where they belong, and a newer version replaces the older, with undo", async ({
  page,
  demo,
}) => {
  const drop = async (name, text) => {
    const dataTransfer = await page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.text], file.name));
        return transfer;
      },
      { name, text },
    );
    await page.locator("main").dispatchEvent("drop", { dataTransfer });
  };
  const roleCalled = (name) =>
    `apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: ${name}}\n`;
  await page.goto(`${demo}#/changes`);
  await drop("events.json", caseText("../inputs/audit/raw.log"));
  await expect(page.getByText("Took events.json as an audit log.")).toBeVisible();

  await go(page, "Roles");
  await drop("a.yaml", roleCalled("older"));
  await expect(page.getByRole("group", { name: "Graph of older" })).toBeVisible();
  await drop("a.yaml", roleCalled("newer"));
  await expect(page.getByRole("combobox", { name: "Role to draw" })).toHaveText(/viewnewer$/);
  await page.getByRole("button", { name: "Undo", exact: true }).click();
  await expect(page.getByRole("combobox", { name: "Role to draw" })).toHaveText(/viewolder$/);
});
