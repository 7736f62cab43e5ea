import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Connection } from "./connection.ts";
import { contextOf, failureOf, folderWith, holdClock } from "./testing/fixtures.ts";

/** Only its options are built: nothing is dialled. */
function connectionOf(user, signal) {
  return new Connection(contextOf({ server: "https://api.test" }, user), {}, signal);
}

const running = (script, rest) => ({ exec: { command: process.execPath, args: ["-e", script], ...rest } });

test("a token file is read again after a minute", async () => {
  const [at, advance] = [folderWith({ token: "old\n" }), holdClock()];
  const connection = connectionOf({ tokenFile: at("token") });
  await connection.options();
  writeFileSync(at("token"), "new");
  expect((await connection.options()).headers.Authorization).toBe("Bearer old");
  advance(61);
  expect((await connection.options()).headers.Authorization).toBe("Bearer new");
});

test.for([
  ["fails", running("console.log('hunter2'); process.exit(3)"), "failed with status 3"],
  ["prints no JSON", running("console.log('hunter2')"), "printed no credential"],
  ["is missing", { exec: { command: "./rolegraph-missing-plugin" } }, "could not be started (ENOENT)"],
  ["must have a terminal", running("", { interactiveMode: "Always" }), "needs a terminal"],
])("a plugin that %s is reported without its output", async ([, user, cause]) => {
  const { message, hint } = await failureOf(connectionOf(user).options());
  expect(message).toContain(cause);
  expect(message + hint).not.toContain("hunter2");
});

test("a missing plugin's installHint is the hint", async () => {
  const exec = { command: "./rolegraph-missing-plugin", installHint: "Ask the platform team." };
  await expect(connectionOf({ exec }).options()).rejects.toMatchObject({ hint: exec.installHint });
});

test("a plugin that has just failed is not run again at once", async () => {
  const [at, advance] = [folderWith(), holdClock()];
  const connection = connectionOf(running(`fs.appendFileSync(${JSON.stringify(at("runs"))}, "x")`));
  for (const seconds of [0, 1, 1, 60]) {
    advance(seconds);
    await failureOf(connection.options());
  }
  expect(readFileSync(at("runs"), "utf8")).toBe("xx");
});

test("closing a connection does not wait for its plugin", async () => {
  const abort = new AbortController();
  const failure = failureOf(connectionOf(running("setTimeout(() => {}, 200_000)"), abort.signal).options());
  abort.abort();
  expect((await failure).message).toContain("credential plugin");
});

test("a token in the kubeconfig spares the plugin", async () => {
  const { headers } = await connectionOf({ token: "t", ...running("process.exit(1)") }).options();
  expect(headers.Authorization).toBe("Bearer t");
});

test("a token that no header can carry is blamed, and not quoted", async () => {
  const { message } = await failureOf(connectionOf({ token: "hunter2\n" }).options());
  expect(message).toBe('The credentials of the context "test" could not be used (ERR_INVALID_CHAR).');
});

test("every field of impersonation is sent", async () => {
  const user = { as: "ann", "as-uid": "7", "as-groups": ["a", "b"], "as-user-extra": { "corp.test/team": ["x"] } };
  expect((await connectionOf(user).options()).headers).toEqual({
    "impersonate-user": "ann",
    "impersonate-uid": "7",
    "impersonate-group": ["a", "b"],
    "impersonate-extra-corp.test%2Fteam": ["x"],
  });
});
