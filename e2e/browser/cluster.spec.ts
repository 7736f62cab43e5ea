import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { objectsToYaml } from "@rolegraph/manifests";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { pathOf } from "../../scripts/control-plane.ts";
import { go, paste, sharedLink, test } from "../support/browser.ts";
import { manifestsOf } from "../support/objects.ts";

const feeder = (name, target) =>
  role(name, [rule("get", "shop.test", name)], {
    labels: { [`rbac.authorization.k8s.io/aggregate-to-${target}`]: "true" },
  });

test.describe("a real cluster", { tag: "@cluster" }, () => {
  test("browsing from admin to a subject, its proof and the API server's own verdict", async ({
    page,
    plane,
    start,
  }) => {
    await plane.put(manifestsOf([feeder("widgets", "view"), binding("shop/lead", "admin", "shop/robot")]));
    await plane.settle();
    await page.goto(await start(["--kubeconfig", plane.kubeconfig("explorer")]));
    await go(page, "Roles");
    const graph = page.getByRole("group", { name: "Graph of admin" });
    await graph.getByRole("link", { name: /^widgets/ }).click();
    await expect(page.getByText("Only widgets gives 1 rule")).toBeVisible();

    await graph.getByRole("link", { name: /^robot/ }).click();
    await page.getByRole("searchbox", { name: "Filter resources" }).fill("widgets");
    await page.getByRole("link", { name: "get widgets.shop.test: allowed" }).click();
    await expect(page.getByRole("list", { name: "Through lead" })).toContainText(
      /robot.*lead.*admin.*edit.*view.*widgets/,
    );
    await page.getByRole("button", { name: "Check with the API server" }).click();
    await expect(
      page.getByText("The API server says yes to get widgets.shop.test in namespace shop. Rolegraph agrees."),
    ).toBeVisible();

    await page.reload();
    await expect(page.getByRole("list", { name: "Through lead" })).toBeVisible();
    await page.goBack();
    await page.goBack();
    await expect(page.getByText("Only widgets gives 1 rule")).toBeVisible();
    await go(page, "Subjects");
    await page.getByRole("button", { name: "Me", exact: true }).click();
    await expect(page.getByRole("heading", { name: "explorer" })).toBeVisible();
  });

  test("a change arrives live and leaves the selection, also after the API server restarts", async ({
    page,
    plane,
    start,
  }) => {
    await page.goto(
      `${await start(["--kubeconfig", plane.kubeconfig("explorer")])}#/roles?role=edit&feeder=system:aggregate-to-edit`,
    );
    const graph = page.getByRole("group", { name: "Graph of edit" });
    await expect(page.getByText("Live", { exact: true })).toBeVisible();
    await plane.put(manifestsOf([feeder("gadgets", "edit")]));
    await expect(graph.getByRole("link", { name: /^gadgets/ })).toBeVisible();
    await expect(graph.getByRole("link", { name: /^system:\s?aggregate-to-edit/ })).toHaveAttribute(
      "aria-current",
      "true",
    );

    await plane.killApiServer();
    await expect(page.getByText(/This data is \d+ seconds? old/)).toBeVisible();
    await expect(graph.getByRole("link", { name: /^gadgets/ })).toBeVisible();
    await plane.startApiServer();
    await plane.put(manifestsOf([feeder("gizmos", "edit")]));
    await expect(graph.getByRole("link", { name: /^gizmos/ })).toBeVisible();
    await expect(page.getByText("Live", { exact: true })).toBeVisible();
  });

  test("a namespace-only user sees what is missing, and unknown instead of no", async ({ page, plane, start }) => {
    const reader = role("corner/reader", [rule("list watch", "rbac.authorization.k8s.io", "roles rolebindings")]);
    await plane.put(manifestsOf([reader, binding("corner/reader", "corner/reader", "limited")]));
    await page.goto(
      `${await start(["--kubeconfig", plane.kubeconfig("limited", "corner", "corner")])}#/subjects?user=limited`,
    );
    await expect(page.getByRole("link", { name: "delete roles.rbac.authorization.k8s.io: unknown" })).toBeVisible();
    await page.getByRole("link", { name: "See what was not read" }).click();
    await expect(page.getByRole("group", { name: "the ClusterRole that mends it" })).toContainText(
      "clusterrolebindings",
    );
  });

  test("a link finds the recipient's own context, and never another cluster", async ({
    page,
    freshPage,
    plane,
    start,
    demo,
  }) => {
    await page.goto(`${await start(["--kubeconfig", plane.kubeconfig("explorer", "mine")])}#/roles?role=view`);
    await expect(page.getByRole("heading", { name: "view" })).toBeVisible();
    const { hash } = new URL(await sharedLink(page));
    const theirs = await freshPage((await start(["--kubeconfig", plane.kubeconfig("explorer", "theirs")])) + hash);
    await expect(theirs.getByRole("button", { name: "Source: theirs" })).toBeVisible();
    await expect((await freshPage(demo + hash)).getByText("a cluster that is not here")).toBeVisible();
  });

  test("a proof for named objects is checked with a name, and keeps its scope when its binding is deleted", async ({
    page,
    plane,
    start,
  }) => {
    const named = role("named", [rule("get", "core", "secrets", "db")]);
    const [, first] = manifestsOf([named, binding("a-first/named", "named", "nina")]);
    await plane.put([...manifestsOf([named, binding("b-second/named", "named", "nina")]), first]);
    await page.goto(`${await start(["--kubeconfig", plane.kubeconfig("explorer")])}#/subjects?user=nina`);
    await page.getByRole("link", { name: /^get secrets: named objects only/ }).click();
    await page.getByRole("button", { name: "Check with the API server" }).click();
    await expect(page.getByText('says yes to get secrets "db" in namespace a-first. Rolegraph agrees.')).toBeVisible();
    await plane.request("DELETE", pathOf(first, true));
    await expect(page.getByRole("region", { name: "Proof, in a-first: get secrets" })).toContainText("Not allowed");
  });

  test("a comparison with another context follows that context, and Compare two stays with the source", async ({
    page,
    plane,
    start,
  }) => {
    const server = await start(["--kubeconfig", plane.kubeconfig("explorer")]);
    await page.goto(`${server}#/manifests`);
    await paste(page, objectsToYaml([role("mine", [rule("get", "core", "pods")])]));
    await go(page, "Changes");
    await page.getByLabel("Method").selectOption("Compare with context test");
    await expect(page.getByRole("heading", { name: /roles change/ })).toBeVisible();
    await plane.put(manifestsOf([role("arrived-later", [rule("get", "core", "pods")])]));
    await expect(page.getByText("ClusterRole arrived-later")).toBeVisible();
    await page.goto(`${server}#/changes?source=manifests&tab=compare&left=mine&right=view`);
    await expect(page.getByRole("heading", { name: "Only mine" })).toBeVisible();
  });

  test("a refused token gives its cause and the next step", async ({ page, plane, start }) => {
    const config = readFileSync(plane.kubeconfig("explorer"), "utf8").replace(plane.tokens.explorer, "expired");
    await page.goto(await start(["--kubeconfig", plane.write("expired.kubeconfig", config)]));
    await expect(page.getByRole("alert")).toContainText(/refused the credentials.*Sign in again/);
  });
});
