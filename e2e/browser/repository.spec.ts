import { expect } from "@playwright/test";
import { go, test } from "../support/browser.ts";
import { application, bind, bindHere, repository, yaml } from "../support/gitops.ts";

test("a repository shows its clusters, what was not read and what brought an object, and follows its files", async ({
  page,
  start,
}) => {
  const app = (cluster) => application(cluster, { path: `teams/${cluster}` }, { name: cluster, namespace: "shop" });
  const remote = application("db", { repoURL: "https://charts.example.test", chart: "db" }, { name: "prod" });
  const { cwd, write } = repository({
    "apps.yaml": yaml(app("prod"), app("staging"), remote),
    "teams/prod/a.yaml": yaml(bindHere("edit", "ann")),
    "teams/staging/a.yaml": yaml(bindHere("edit", "bob")),
    "README.md": "",
  });
  await page.goto(`${await start(["-f", cwd, "--render"])}#/who-can?verb=get&resource=secrets&namespace=shop`);
  await page.getByRole("link", { name: "Why ann" }).click();
  const proof = page.getByRole("list", { name: "Through ann" });
  await expect(proof).toContainText(/brought by\s*Application argocd\/prod .*apps.yaml:1/);

  await page.getByRole("link", { name: "See what was not read" }).click();
  await expect(page.getByRole("list", { name: "Not read" })).toContainText(
    /argocd\/db installs the chart db, which is not in the cache.*Add --fetch/,
  );
  await page.getByRole("button", { name: "Ignored" }).click();
  await expect(page.getByRole("list", { name: "Ignored" })).toContainText(/README.md\s*it is not a manifest/);
  await page.keyboard.press("Escape");

  write({
    "teams/prod/b.yaml": yaml(bind("admin", "eve")),
    "apps.yaml": yaml(app("prod"), app("staging"), app("dev")),
    "teams/dev/a.yaml": yaml(bindHere("edit", "dan")),
  });
  await expect(page.getByRole("link", { name: "Why eve" })).toBeVisible();
  await expect(page.getByText("Answers are partial")).toBeHidden();
  await page.getByRole("button", { name: "Source: prod" }).click();
  await page.getByRole("menuitem", { name: "dev" }).click();
  await go(page, "Subjects");
  await expect(page.getByRole("link", { name: /^dan/ })).toBeVisible();
});
