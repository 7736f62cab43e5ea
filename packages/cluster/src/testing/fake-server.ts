import http from "node:http";
import { ApiClient } from "../client.ts";
import { contextOf, listen } from "./fixtures.ts";

export const CLUSTER_ROLES = "/apis/rbac.authorization.k8s.io/v1/clusterroles";

export function role(name, resourceVersion = "1") {
  return { metadata: { name, resourceVersion }, rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }] };
}

export function listOf(names, metadata = {}) {
  return { metadata: { resourceVersion: "1", ...metadata }, items: names.map((name) => role(name)) };
}

/**
 * An API server for the faults that a real one cannot be made to show. Unless `answer` takes a call, by calling one of
 * its functions, every list is empty and every watch silent.
 */
export async function fakeServer(answer) {
  const calls = [];
  const sockets = new Set();
  const server = http.createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const call = {
      path: pathname,
      query: Object.fromEntries(searchParams),
      watch: searchParams.has("watch"),
      headers: request.headers,
      response,
      send: (body, status = 200, headers = {}) => response.writeHead(status, headers).end(JSON.stringify(body)),
      fail: (status, headers) => call.send({ kind: "Status", message: `failure ${status}` }, status, headers),
      emit: (type, object) => response.write(`${JSON.stringify({ type, object })}\n`),
      drop: () => request.socket.destroy(),
    };
    calls.push(call);
    answer(call);
    if (response.headersSent || request.socket.destroyed) return;
    if (call.watch) response.flushHeaders();
    else call.send(listOf([]));
  });
  server.keepAliveTimeout = 0;
  server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  const url = `http://${await listen(server)}`;
  const context = contextOf({ server: url });
  return { url, context, calls, sockets, client: new ApiClient(context, { env: {} }) };
}
