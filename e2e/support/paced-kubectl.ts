/**
 * The API server's authorizer learns of a write a moment after it is stored, so on a busy machine kubectl's next request may
 * be judged by the old RBAC. This kubectl goes through a proxy that answers a write only once the authorizer has seen it.
 */
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { setImmediate as nextTurn } from "node:timers/promises";
import { afterAll } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { findControlPlane } from "../../scripts/test-tools.ts";
import { manifestsOf } from "./objects.ts";

export async function pacedKubectl(plane) {
  let marks = 0;
  /** The authorizer takes each kind's writes in order, so a later one that it knows of proves the earlier ones. */
  async function caughtUp(namespace) {
    const [id, mark] = [namespace ? `${namespace}/pace` : "pace", `mark${++marks}`];
    await plane.put(manifestsOf([role(id, [rule("get", "pace.test", mark)]), binding(id, id, mark)]));
    const resourceAttributes = { verb: "get", group: "pace.test", resource: mark, namespace };
    while (!(await plane.allows({ user: mark, resourceAttributes }))) await nextTurn();
  }

  const ca = readFileSync(plane.certificate);
  const proxy = http.createServer((request, response) => {
    const { method, url } = request;
    const headers = {
      ...request.headers,
      host: `127.0.0.1:${plane.port}`,
      authorization: `Bearer ${plane.tokens.admin}`,
    };
    const forwarded = https.request(plane.server + url, { method, headers, ca }, async (reply) => {
      if (method !== "GET" && reply.statusCode < 300) await caughtUp(/namespaces\/(\w+)/.exec(url)?.[1]);
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    request.pipe(forwarded);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  afterAll(() => proxy.close().closeAllConnections());

  /** Runs kubectl, and gives its standard error. */
  return async (args, input) => {
    for (const namespace of [undefined, "default"]) await caughtUp(namespace);
    const flags = [
      `--kubeconfig=${plane.write("empty.kubeconfig", "")}`,
      `--server=http://127.0.0.1:${proxy.address().port}`,
      `--cache-dir=${plane.file("cache")}`,
    ];
    return new Promise((resolve) =>
      execFile(findControlPlane().kubectl, [...flags, ...args], (_error, _stdout, stderr) => resolve(stderr)).stdin.end(
        input,
      ),
    );
  };
}
