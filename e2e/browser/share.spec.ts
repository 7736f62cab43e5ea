import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { browserTarget } from "../../apps/server/src/user-token.ts";
import { aggregated, binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { caseText, downloaded, exported, go, paste, settled, sharedLink, test } from "../support/browser.ts";
import { rolegraph, ROOT, SCRATCH, scratchFile } from "../support/command.ts";
import { fileOf, manifestsOf } from "../support/objects.ts";

const linkField = (page) => page.getByRole("textbox", { name: "Link", exact: true });

test(
  "a frozen link to a cluster's graph opens without the cluster, and says that it is a slice",
  { tag: "@cluster" },
  async ({ page, freshPage, plane, start, demo }) => {
    await plane.put(
      manifestsOf([
        aggregated("frozen", { to: "frozen" }),
        role("ice", [rule("get", "core", "pods")], { labels: { to: "frozen" } }),
        binding("frozen", "frozen", "elsa"),
      ]),
    );
    await plane.settle();
    await page.goto(`${await start(["--kubeconfig", plane.kubeconfig("explorer")])}#/roles?role=frozen`);
    const picture = await page.getByRole("group", { name: "Graph of frozen" }).filter({ hasText: "elsa" }).innerText();
    await sharedLink(page);
    await page.getByRole("radio", { name: "A frozen slice" }).check();
    await expect(linkField(page)).toHaveValue(/data=v2\..{100,1500}$/);
    const other = await freshPage(demo + new URL(await linkField(page).inputValue()).hash);
    await expect(other.getByText("This is a slice.")).toBeVisible();
    await expect(other.getByRole("group", { name: "Graph of frozen" })).toHaveText(picture, { useInnerText: true });
    await go(other, "Risks");
    await expect(other.getByText("A slice cannot show Risks")).toBeVisible();
    await other.goBack();
    await other.getByRole("link", { name: /^elsa/ }).click();
    await expect(
      other.getByText("This slice holds only the graph of ClusterRole frozen, so it cannot answer"),
    ).toBeVisible();
  },
);

test("a link that the command made for another host can be pasted in", async ({ page, demo }) => {
  const { stdout } = await rolegraph(
    "link pod-janitor -f e2e/cases/selector-and-for-or-fixed.yaml --base-url https://elsewhere.test/rbac/",
  );
  expect(stdout).toMatch(/^https:\/\/elsewhere\.test\/rbac\/#\/roles\?link=v2\.\w+&source=link&role=pod-janitor/);
  await page.goto(`${demo}#/manifests`);
  await paste(page, stdout);
  await expect(page.getByRole("group", { name: "Graph of pod-janitor" })).toContainText("pod-deleter");
});

test("an HTML file opens from disk with the whole explorer, and can make another", async ({ page, demo }) => {
  await page.goto(`${demo}#/roles?role=on-call`);
  for (const name of ["first.html", "second.html"]) {
    await page.getByRole("button", { name: "Share", exact: true }).click();
    await page.goto(
      pathToFileURL(scratchFile(name, await downloaded(page, page.getByRole("button", { name: "HTML file" })))).href,
    );
    await expect(page.getByRole("group", { name: "Graph of on-call" })).toContainText("restart-workloads");
  }
  await page.goto(pathToFileURL(scratchFile("made.html", (await rolegraph("link --demo -o html")).stdout)).href);
  await expect(page.getByRole("region", { name: "Paths to cluster-admin" })).toContainText("marketplace-partners");
  await go(page, "Changes");
  await page.getByRole("button", { name: "A new feeder of edit" }).click();
  await expect(page.getByText("10 subjects in 9 namespaces gain")).toBeVisible();
});

test("a short link is uploaded only when asked for, and opens after signing in", async ({ page, freshPage, start }) => {
  const token = "a-token-of-enough-length";
  const signIn = async (at) => {
    await at.getByLabel("Token").fill(token);
    await at.keyboard.press("Enter");
  };
  const uploads = [];
  page.on("request", (request) => request.url().includes("/links") && uploads.push(request.method()));
  await page.goto(
    `${await start(["--demo", "--base-path", "/rbac", "--data-dir", `${SCRATCH}/links`], { env: { ROLEGRAPH_TOKEN: token } })}#/manifests`,
  );
  await signIn(page);
  await paste(page, caseText("selector-and-for-or-fixed.yaml"));
  await page.getByRole("group", { name: "Graph of pod-janitor" }).waitFor();
  await sharedLink(page);
  expect(uploads).toEqual([]);
  await page.getByRole("button", { name: "Short link" }).click();
  await expect(linkField(page)).toHaveValue(/\/rbac\/#.*source=link&stored=[0-9a-f]{32}&role=pod-janitor$/);
  const other = await freshPage(await linkField(page).inputValue());
  await signIn(other);
  await expect(other.getByRole("group", { name: "Graph of pod-janitor" })).toContainText("pod-reader");

  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: /^Source/ }).click();
  await page.getByRole("menuitem", { name: "Demo cluster" }).click();
  await settled(page);
  await page.evaluate(() => {
    localStorage.clear();
    window.dispatchEvent(new StorageEvent("storage"));
  });
  await go(page, "Findings");
  await expect(page.getByRole("alert").first()).toContainText("Your sign-in has ended");
  await page.getByRole("button", { name: "Sign in again" }).click();
  await signIn(page);
  await expect(page.getByRole("list", { name: "Findings" })).toContainText("pause-queues");
});

test("the printed address signs in unnoticed, on two servers at once, and its token goes no further", async ({
  context,
  page,
  start,
}) => {
  const args = ["-f", "e2e/cases/view-flows-into-edit.yaml"];
  const [first, second] = await Promise.all([start(args, { guarded: true }), start(args, { guarded: true })]);
  for (const address of [browserTarget(second), `${first}#/roles?role=edit`]) {
    await page.goto(address, { waitUntil: "commit" });
    await page.getByRole("navigation", { name: "Screens" }).waitFor();
  }
  // The worker reads the snapshot for this link, so it is signed in too.
  expect([await sharedLink(page), page.url()]).toEqual(Array(2).fill(expect.stringMatching(/^http:[\d./:]+#\/roles/)));
  expect(await context.cookies()).toEqual([]);
  const tab = await context.newPage();
  await tab.goto(`${new URL(second).origin}/#/roles?role=edit`);
  await expect(tab.getByRole("group", { name: "Graph of edit" })).toBeVisible();
});

test("the static build works under a sub-path, links included, and calls no other host", async ({ page }) => {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
  const host = http.createServer(({ url }, response) => {
    const name = /^\/a\/b\/(assets\/[\w.-]+|)$/.exec(url)?.[1];
    if (name === undefined) return response.writeHead(404).end();
    response
      .writeHead(200, { "content-type": types[path.extname(name || "a.html")] ?? "" })
      .end(readFileSync(path.join(ROOT, "apps/web/dist", name || "index.html")));
  });
  await once(host.listen(0, "127.0.0.1"), "listening");
  const base = `http://127.0.0.1:${host.address().port}/a/b/`;
  const asked = [];
  page.on("request", (request) => asked.push(request.url()));
  await page.goto(`${base}#/manifests`);
  await page.getByRole("button", { name: "An operator extends view and edit" }).click();
  await page.getByRole("link", { name: "See its rules" }).click();
  await page.goto(await sharedLink(page));
  await page.reload();
  await expect(page.getByRole("button", { name: "Source: Shared link" })).toBeVisible();
  await expect(page.getByRole("group", { name: "Graph of admin" })).toContainText("widgets-edit");
  host.close().closeAllConnections();
  expect(asked.filter((url) => !url.startsWith(base))).toEqual([]);
});

test("a hostile name stays text on the page and in each export", async ({ page, start }) => {
  const name = '=<img src=x onerror=alert(1)>&"';
  await page.goto(
    `${await start(["-f", fileOf("hostile.json", [aggregated("top", { to: "top" }), role(name, [rule("get", "core", "pods")], { labels: { to: "top" } })])])}#/roles?role=top`,
  );
  await expect(page.getByRole("table", { name: "Rules" })).toContainText(name);

  const svg = (await exported(page, "Graph as SVG")).toString();
  expect(svg).not.toContain("<img");
  expect(
    await page.evaluate(
      (text) => new DOMParser().parseFromString(text, "image/svg+xml").documentElement.textContent,
      svg,
    ),
  ).toContain(name);
  expect((await exported(page, "Graph as PNG")).subarray(1, 4).toString()).toBe("PNG");
  expect((await exported(page, "Rules as CSV")).toString()).toContain(`"'${name}""`);
});

test("a cut link is refused, and one that a mail program escaped opens", async ({ page, demo }) => {
  const link = (
    await rolegraph(`link pod-janitor -f e2e/cases/selector-and-for-or-fixed.yaml --base-url ${demo}`)
  ).stdout.trim();
  await page.goto(link.split("&source")[0]);
  await expect(page.getByRole("alert")).toContainText("checksum does not match");
  await expect(page.getByRole("button", { name: /^Source/ })).toHaveCount(0);
  await page.goto(link.replaceAll("&", "&amp;"));
  await expect(page.getByRole("group", { name: "Graph of pod-janitor" })).toContainText("pod-deleter");
});

test("shared objects become a draft in one click, and replace one only when asked", async ({ page, demo }) => {
  const link = (
    await rolegraph(`link --whole -f e2e/cases/escalation-through-pod.yaml --base-url ${demo}`)
  ).stdout.trim();
  const editor = page.getByRole("textbox", { name: "Manifests" });
  await page.goto(link);
  await page.getByRole("button", { name: "Edit as a draft" }).click();
  await expect(editor).toContainText("name: root");
  await expect(page.getByRole("heading", { name: "Read a snapshot and 3 objects" })).toBeVisible();
  await paste(page, "# mine\n");
  await go(page, "Overview");
  await expect(page.getByRole("region", { name: "Paths to cluster-admin" })).toContainText("tester");

  await page.goto(link);
  await page.getByRole("button", { name: "Edit as a draft" }).click();
  await page.getByRole("button", { name: "Replace my draft" }).click();
  await expect(editor).not.toContainText("# mine");
  await page.getByRole("button", { name: "Undo the copy from a link" }).click();
  await expect(editor).toContainText("# mine");
});

test("a view is shared after its role was renamed, and the dialog says what short links need", async ({
  page,
  demo,
}) => {
  await page.goto(`${demo}#/manifests?role=former-name`);
  await paste(page, caseText("selector-and-for-or-fixed.yaml"));
  await page.getByRole("group", { name: "Graph of pod-janitor" }).waitFor();
  expect(await sharedLink(page)).toContain("role=pod-janitor");
  await expect(page.getByText("Short links need a server that was started with --data-dir")).toBeVisible();
});

test("exports follow the filter, and a picture has room for a long name", async ({ page, start }) => {
  const name = "AWideRoleNameWithoutAnyPlaceToBreakItWhichGoesOnAndOnAndOnForAVeryLongTimeIndeed";
  const feeder = role(name, [rule("get", "core", "pods"), rule("get", "core", "secrets")], { labels: { to: "top" } });
  await page.goto(
    `${await start(["-f", fileOf("long.json", [aggregated("top", { to: "top" }), feeder, binding("b", "top", name)])])}#/roles?role=top&filter=secrets`,
  );
  expect((await exported(page, "Rules as CSV")).toString().trim().split("\n").slice(1)).toEqual([
    expect.stringContaining("secrets"),
  ]);
  await page.setContent((await exported(page, "Graph as SVG")).toString());
  const cut = await page
    .locator("svg svg text")
    .evaluateAll((texts) =>
      texts
        .filter((text) => text.getBBox().x + text.getBBox().width > text.ownerSVGElement.width.baseVal.value)
        .map((text) => text.textContent),
    );
  expect([cut, await page.getByText(name).count()]).toEqual([[], 2]);
});

test("a proxy that redirects to its sign-in page is not taken for an outage", async ({ page, demo }) => {
  await page.goto(`${demo}#/roles`);
  await settled(page);
  await page.route("**/api/v1/**", (route) => route.fulfill({ status: 302, headers: { location: `${demo}sign-in` } }));
  await go(page, "Risks");
  await expect(page.getByRole("alert").last()).toContainText("Your sign-in has ended");
  await expect(page.getByRole("button", { name: "Sign in again" })).toBeVisible();
});
