import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { binding } from "../../packages/rbac/src/testing/build.ts";
import { ENV, rolegraph, ROOT, SCRATCH, serve } from "../support/command.ts";
import { send } from "../support/http.ts";
import { manifestsOf } from "../support/objects.ts";

const CASE = path.join(ROOT, "e2e/cases/view-flows-into-edit.yaml");

test("the tarball works in an empty folder: command, app, and library with types", async () => {
  const cwd = path.join(SCRATCH, "empty");
  mkdirSync(cwd);
  const run = (program, ...args) => execFileSync(program, args, { cwd, env: ENV, encoding: "utf8" });
  // Other tests are using the build, so it must not be made again.
  run("npm", "pack", "--ignore-scripts", "--silent", ROOT);
  writeFileSync(path.join(cwd, "package.json"), '{"type":"module"}');
  run(
    "npm",
    "install",
    "--prefer-offline",
    "--ignore-scripts",
    "--silent",
    `./${readdirSync(cwd).find((name) => name.endsWith(".tgz"))}`,
  );
  expect(run("node_modules/.bin/rolegraph", "record", "--demo", "--data-dir", "history")).toMatch(/^Recorded "demo"/);

  for (const name of ["rolegraph", "kubectl-rolegraph"])
    expect(run(`node_modules/.bin/${name}`, "roles", "edit", "-f", CASE)).toContain("crate-view");
  const server = await serve(["--demo"], { bin: path.join(cwd, "node_modules/.bin/rolegraph") });
  const script = /src="\.\/(assets\/[^"]+\.js)"/.exec((await send(server.url)).text)[1];
  const statuses = await Promise.all(
    [script, "standalone.html", "api/v1/contexts/demo/risks"].map(
      async (route) => (await send(server.url + route)).status,
    ),
  );
  await server.stop();
  expect(statuses).toEqual([200, 200, 200]);

  const program = `import { ask, decide, type ItemOf, policyOf, propose, readAuditLogs, signedIn, stateOf, type Verdict } from "rolegraph";
    import { openHistory } from "rolegraph/history";
    const policy = policyOf([]);
    const verdict: Verdict = decide(policy, signedIn("ann"), { verb: "get", path: "/version" }).verdict;
    // @ts-expect-error a request needs its verb
    const unfinished = () => decide(policy, signedIn("ann"), { path: "/" });
    const state = stateOf([], { defaults: "1.33", members: [{ name: "people.csv", text: "user,group\\nann,sre" }] });
    const change = ${JSON.stringify(JSON.stringify(manifestsOf([binding("sre", "view", "Group sre")])[0]))};
    const rows: readonly ItemOf<"access-review">[] = ask(propose(state, { change }), "access-review", { user: "ann" }).items;
    const through: string | undefined = rows[0]?.through;
    // @ts-expect-error who-can needs a resource
    const vague = () => ask(state, "who-can", { verb: "get" });
    // @ts-expect-error an answer has only its own fields
    const stray = () => ask(state, "triage", {}).verdict;
    const event = { kind: "Event", apiVersion: "audit.k8s.io/v1", verb: "get", requestURI: "/version", user: { username: "bob" } };
    const auditLog = await readAuditLogs([{ name: "audit.log", chunks: [new TextEncoder().encode(JSON.stringify(event))] }]);
    const history = await openHistory("history");
    const changes: number = ask(undefined, "history", { user: "ann" }, { history, auditLog }).total;
    history.close();
    console.log(verdict, through, ask(undefined, "usage", {}, { auditLog }).total, changes);`;
  writeFileSync(path.join(cwd, "use.ts"), program);
  run(
    process.execPath,
    path.join(ROOT, "node_modules/typescript/bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "use.ts",
  );
  expect(run(process.execPath, "use.js")).toBe("yes sre 1 0\n");
});

test("every command's help has examples", async () => {
  const names = [...(await rolegraph("--help")).stdout.split("Commands:")[1].matchAll(/^ {2}([a-z-]+) [[<]/gm)]
    .map(([, name]) => name)
    .filter((name) => name !== "help");
  expect(names).toEqual(expect.arrayContaining(["serve", "lint", "link", "completion"]));
  for (const name of names) expect((await rolegraph([name, "--help"])).stdout).toMatch(/Examples:\n {2}rolegraph/);
});

test.each([
  ["wh", "who-can"],
  ["lint --fail", "--fail-on"],
  ["lint -o sa", "sarif"],
])("bash completes %s to %s", async (typed, completed) => {
  const script = `${(await rolegraph("completion bash")).stdout}COMP_WORDS=(rolegraph ${typed}); COMP_CWORD=${typed.split(" ").length}; _rolegraph; echo "\${COMPREPLY[@]}"`;
  expect(execFileSync("bash", ["-c", script], { encoding: "utf8" })).toBe(`${completed}\n`);
});

test("a role's graph and a matrix are exported", async () => {
  expect((await rolegraph("roles observer --demo -o mermaid")).stdout).toMatch(
    /^flowchart LR\n(?:.*\n)*.*"observe-logs"/,
  );
  expect((await rolegraph("access --as-group on-call -A --demo -o csv")).stdout).toContain(
    '"cluster-wide","core","pods/log","get","observe-logs","on-call"\r\n',
  );
});
