import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { binding } from "../../packages/rbac/src/testing/build.ts";
import { until } from "../../scripts/control-plane.ts";
import { requestsOfRolegraph } from "../support/audit-check.ts";
import { rolegraph, ROOT, serve } from "../support/command.ts";
import { send } from "../support/http.ts";
import { manifestsOf } from "../support/objects.ts";
import { planeForFile } from "../support/plane.ts";

const plane = await planeForFile();
const built = plane.kubectl(["kustomize", path.join(ROOT, "deploy")]).stdout;

test("with only its own role Rolegraph works in full, and uses all of that role", async () => {
  expect(plane.kubectl(["apply", "-f", "-"], built)).toMatchObject({ status: 0, stderr: "" });
  const token = plane.kubectl(["create", "token", "rolegraph", "-n", "rolegraph"]).stdout.trim();
  const kubeconfig = plane.write(
    "own.kubeconfig",
    readFileSync(plane.kubeconfig("limited"), "utf8").replace(plane.tokens.limited, token),
  );
  const server = await serve(["--kubeconfig", kubeconfig]);
  const get = async (route) => (await send(`${server.url}api/v1/contexts/test/${route}`)).json();
  try {
    await until("it is ready", async () => (await send(`${server.url}readyz`)).status === 200);
    expect(await get("summary")).toMatchObject({ partial: false, gaps: [], counts: { workloads: 1 } });
    expect((await get("me")).user).toBe("system:serviceaccount:rolegraph:rolegraph");
    await plane.put(manifestsOf([binding("late", "cluster-admin", "late")]));
    await until("the change shows", async () => (await get("risks")).items[0]?.subject.name === "late");
    expect(await get("review?user=late&verb=get&resource=pods")).toMatchObject({ allowed: true, agrees: true });
  } finally {
    await server.stop();
  }
  expect(requestsOfRolegraph(plane).filter(({ responseStatus }) => responseStatus?.code === 403)).toEqual([]);
  const { stdout } = await rolegraph(
    [
      "usage",
      "--audit-log",
      plane.auditLog,
      "--as",
      "system:serviceaccount:rolegraph:rolegraph",
      "-f",
      "-",
      "--no-defaults",
      "-o",
      "json",
    ],
    { input: built },
  );
  // These are listed only where there are operators.
  expect(
    JSON.parse(stdout)
      .items.flatMap(({ name, unused }) => (unused.length > 0 ? name.split(".")[0] : []))
      .sort(),
  ).toEqual([
    "appprojects",
    "customresourcedefinitions",
    "groups",
    "operatorgroups",
    "prometheuses",
    "securitycontextconstraints",
  ]);
});
