import { expect } from "@playwright/test";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { pathOf, until } from "../../scripts/control-plane.ts";
import { settled, sharedLink, test } from "../support/browser.ts";
import { readFileSync } from "node:fs";
import { send } from "../support/http.ts";
import { manifestsOf } from "../support/objects.ts";

test("a tenant shares a comparison without data, and a revocation empties every open view @cluster", async ({
  context,
  page,
  plane,
  start,
}) => {
  const owner = binding("quarry/owners", "admin", "digger");
  await plane.put(
    manifestsOf([
      owner,
      role("quarry/blasting", [rule("get", "core", "pods")]),
      binding("quarry/blasters", "quarry/blasting", "blaster"),
    ]),
  );
  const config = JSON.parse(readFileSync(plane.kubeconfig("explorer"), "utf8"));
  config.contexts.push({ ...config.contexts[0], name: "twin" });
  const url = await start([
    ...["--kubeconfig", plane.write("twins.kubeconfig", JSON.stringify(config))],
    ...["--auth-proxy", "--user-header", "X-User", "--history", "--data-dir", plane.file("quarry")],
  ]);
  const headers = { "x-user": "digger" };
  await context.setExtraHTTPHeaders(headers);
  let at;
  await until("a state is recorded", async () => {
    at = new Date().toISOString();
    return (await send(`${url}api/v1/contexts/test/snapshot?at=${at}`, { headers })).text.includes("blaster");
  });

  await page.goto(`${url}#/changes?context=test`);
  await page.getByLabel("Method").selectOption("Compare with context twin");
  await expect(page.getByText("Try a change before you make it")).toBeHidden();
  const link = await sharedLink(page);
  expect(link).toMatch(/#\/changes\?link=[\w.]+&context=test&cluster=\w+&versusContext=twin&versusCluster=\w+$/);

  const views = [
    [`subjects?context=test&at=${at}`, "blaster"],
    ["subjects?context=test&versusContext=twin&after=1", "blaster"],
    ["fleet?source=demo&contexts=twin&tab=subject&user=blaster", "blasting"],
  ];
  const shown = [];
  for (const [view, name] of views) {
    const tab = await context.newPage();
    await tab.goto(`${url}#/${view}`);
    shown.push(tab.getByRole("main").getByText(name).first());
    await expect(shown.at(-1)).toBeVisible();
  }
  await plane.request("DELETE", pathOf(manifestsOf([owner])[0], true));
  await Promise.all(shown.map((each) => expect(each).toBeHidden()));
  for (const each of shown) {
    await settled(each.page());
    await expect(each).toBeHidden();
  }
});
