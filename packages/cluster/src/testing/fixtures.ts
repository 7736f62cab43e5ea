import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import { ConfigEntry } from "../kubeconfig.ts";

/** Writes files, as text or JSON, into a folder that lasts for the test. Returns a function from names to paths. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(path.join(tmpdir(), "rolegraph-cluster-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const at = (name = "") => path.join(folder, name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(at(name)), { recursive: true });
    writeFileSync(
      at(name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
  return at;
}

export function contextOf(cluster, user = {}, file = path.join(tmpdir(), "kubeconfig")) {
  return {
    name: "test",
    namespace: "default",
    cluster: new ConfigEntry(cluster, file),
    user: new ConfigEntry(user, file),
  };
}

/** Listens on loopback until the test ends. Returns `HOST:PORT`. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

export function eventually(assertion) {
  return vi.waitFor(assertion, { timeout: 60_000, interval: 20 });
}

export function failureOf(promise) {
  return promise.then(
    () => Promise.reject(new Error("It was expected to fail.")),
    (error) => error,
  );
}

/** Holds the date still, and timers not, for the test. Returns a function that moves it on. */
export function holdClock() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  return (seconds) => void vi.setSystemTime(Date.now() + seconds * 1000);
}
