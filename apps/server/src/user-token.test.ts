import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { browserTarget, userToken } from "./user-token.ts";

function configuration() {
  const home = mkdtempSync(path.join(tmpdir(), "rolegraph-test-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  return { env: { XDG_CONFIG_HOME: home }, folder: `${home}/rolegraph`, file: `${home}/rolegraph/token` };
}

const modeOf = (file) => statSync(file).mode & 0o777;

test("the token is made once, for its user alone", () => {
  const { env, folder, file } = configuration();
  const token = userToken(env);
  expect([userToken(env), readFileSync(file, "utf8")]).toEqual([token, `${token}\n`]);
  expect([modeOf(folder), modeOf(file), readdirSync(folder)]).toEqual([0o700, 0o600, ["token"]]);
});

test.for([
  ["others could read", (file) => chmodSync(file, 0o644)],
  ["is empty", (file) => writeFileSync(file, "")],
])("a token that %s is replaced", ([, spoil]) => {
  const { env, file } = configuration();
  const first = userToken(env);
  spoil(file);
  const second = userToken(env);
  expect([second === first, readFileSync(file, "utf8"), modeOf(file)]).toEqual([false, `${second}\n`, 0o600]);
});

test("where it cannot be kept, each run has its own", () => {
  const { env, folder } = configuration();
  writeFileSync(folder, "");
  expect(userToken(env)).toMatch(/^[0-9a-f]{64}$/);
  expect(userToken(env)).not.toBe(userToken(env));
});

test("a browser is handed a private page, and never the token", () => {
  const address = "http://127.0.0.1:7222/?token=secret";
  const target = browserTarget(address);
  onTestFinished(() => rmSync(path.dirname(fileURLToPath(target)), { recursive: true }));
  expect([target.includes("secret"), modeOf(fileURLToPath(target))]).toEqual([false, 0o600]);
  expect(readFileSync(fileURLToPath(target), "utf8")).toContain(`url=${address}"`);
  expect(browserTarget("http://127.0.0.1:7222/")).toBe("http://127.0.0.1:7222/");
});
