import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { decodeLinkData, faultOfAddress, linkToChange, parseAddress } from "@rolegraph/links";
import { objectsToYaml, readSettings } from "@rolegraph/manifests";
import { ask, askAboutChange } from "@rolegraph/questions";
import { formatRef, shortHash } from "@rolegraph/rbac";
import { diffComment, suiteOfChecks, toJunit } from "@rolegraph/reports";
import { buildState } from "@rolegraph/sources";
import { JSDOM } from "jsdom";
import { describe, expect, test } from "vitest";
import { aggregated, binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { policyText } from "../support/checks.ts";
import { BIN, ENV, inTurn, rolegraph, rolegraphJson, ROOT, SCRATCH } from "../support/command.ts";
import { stateOfText } from "../support/inputs.ts";
import { scratchRepository } from "../support/repository.ts";
import { sarifErrors } from "../support/sarif.ts";

const POLICY = policyText({
  name: "secrets",
  can: { verbs: ["get", "list"], resources: ["secrets"], namespaces: ["prod-*"] },
  only: ["Group/sre"],
});
const BASE = objectsToYaml([
  binding("prod-eu/sre", "admin", "Group sre"),
  binding("prod-eu/viewers", "view", "Group devs"),
]);
const FEEDER = objectsToYaml([
  role("peek", [rule("get", "core", "secrets")], { labels: { "rbac.authorization.k8s.io/aggregate-to-view": "true" } }),
]);
const HARMLESS = objectsToYaml([binding("dev/viewers", "view", "Group devs")]);
const repositoryWith = (change) => {
  const repository = scratchRepository({ "rbac-policy.yaml": POLICY, "deploy/base.yaml": BASE });
  repository.write(change);
  return repository;
};

describe("check", () => {
  const { cwd } = repositoryWith({
    "deploy/peek.yaml": FEEDER,
    "typo.yaml": POLICY.replace("- secrets", "- secerts"),
    "half/bad.yaml": `${BASE}---\nkind: Role\nrules: [\n}`,
  });
  const check = (args) => rolegraph(`check --policy rbac-policy.yaml ${args}`, { cwd });

  test("exits with 0 if all hold, 1 on a violation, and 2 on a mistake or a partial state", async () => {
    expect(await check("-f deploy/base.yaml -f rbac-policy.yaml")).toMatchObject({ status: 0, stderr: "" });
    expect(await check("-f deploy")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(
        /Group devs may get secrets in namespace prod-eu\n[^]*Fix: .*ClusterRole peek.* deploy\/peek\.yaml:8/,
      ),
    });
    expect(await rolegraph("check --policy typo.yaml -f deploy", { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^typo\.yaml:10: error/),
    });
    expect(await check("-f half")).toMatchObject({ status: 2, stdout: expect.stringMatching(/^unknown/) });
  });

  test("writes SARIF, JUnit and Markdown that point at the rule to change", async () => {
    const sarif = JSON.parse((await check("-f deploy -o sarif")).stdout);
    expect(sarifErrors(sarif)).toEqual([]);
    expect(sarif.runs[0].results).toMatchObject([
      {
        ruleId: "secrets",
        locations: [{ physicalLocation: { artifactLocation: { uri: "deploy/peek.yaml" }, region: { startLine: 8 } } }],
      },
    ]);
    expect((await check("-f deploy -o junit")).stdout).toMatch(
      /<testsuite name="Rolegraph checks" tests="1" failures="1" errors="0">[^]*deploy\/peek\.yaml:8/,
    );
    expect((await check("-f deploy -o markdown")).stdout).toMatch(
      /^### ❌ RBAC: fail\. Of 1 check, 1 is violated\.[^]*`deploy\/peek\.yaml:8`/,
    );
  });

  test("--init writes a new file only", async () => {
    expect((await rolegraph("check --init --policy new.yaml -f deploy", { cwd })).status).toBe(0);
    expect(await check("--init -f deploy")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("exists already"),
    });
    expect([
      readFileSync(path.join(cwd, "new.yaml"), "utf8"),
      readFileSync(path.join(cwd, "rbac-policy.yaml"), "utf8"),
    ]).toEqual([expect.stringContaining("- Group/devs # view in prod-eu"), POLICY]);
  });
});

test("names stay text in JUnit, and a check that was not decided is an error there", async () => {
  const name = '</failure>&"\u0001\uD800';
  const state = await stateOfText(objectsToYaml([binding("b", "cluster-admin", "x")]));
  const answer = ask(state, "check", {
    policy: JSON.stringify({
      format: "rolegraph-policy",
      version: 1,
      checks: [{ name, can: { verbs: "get", resources: "pods" }, only: [] }, { name: "b" }],
    }),
  });
  const { document } = new JSDOM(toJunit([suiteOfChecks(answer)]), { contentType: "text/xml" }).window;
  expect(
    [...document.querySelectorAll("testcase")].map((each) => [each.getAttribute("name"), each.firstChild.nodeName]),
  ).toEqual([
    ['</failure>&"\uFFFD\uFFFD', "failure"],
    ["b", "error"],
    ["The policy file", "error"],
  ]);
});

describe("diff --since", () => {
  const gainers = async (args, cwd) =>
    (await rolegraphJson(`diff --since ${args}`, { cwd })).items.map(
      ({ subject: each, gained }) => `${gained.length > 0 ? "+" : "-"}${each.name}`,
    );

  test("reads the old side from git, and leaves the working tree and the index alone", async () => {
    const { cwd, git, write } = repositoryWith({ "deploy/peek.yaml": FEEDER });
    git("add", "--all");
    write({ "deploy/base.yaml": BASE.replace("name: sre\n---", "name: ops\n---") });
    const look = () => [
      git("status", "--porcelain"),
      git("diff"),
      git("stash", "list"),
      git("worktree", "list"),
      git("count-objects"),
    ];
    const before = look();
    expect(await gainers("HEAD -f deploy", cwd)).toEqual(["+devs", "+ops", "-sre"]);
    expect(await gainers("main -f . -f ../deploy/base.yaml", path.join(cwd, "deploy"))).toEqual([
      "+devs",
      "+ops",
      "-sre",
    ]);
    expect(look()).toEqual(before);
  });

  test("a path may be new, gone or behind a link", async () => {
    const { cwd, commit, write } = repositoryWith({ "added/more.yaml": HARMLESS });
    expect(await gainers("HEAD -f added", cwd)).toEqual(["+devs"]);
    symlinkSync("../deploy/base.yaml", path.join(cwd, "added/base.yaml"));
    commit();
    write({ added: undefined });
    expect(await gainers("HEAD -f added", cwd)).toEqual(["-devs", "-devs", "-sre"]);
  });

  const { cwd } = repositoryWith({ "deploy/more.yaml": HARMLESS });
  test.each([
    [["--since", "nowhere", "-f", "deploy"], "git could not find the revision nowhere"],
    [["--since=--output=x", "-f", "deploy"], "git could not find the revision --output=x"],
    [["--since", "HEAD", "-f", "deplyo"], "does not exist, and did not at HEAD"],
    [["--since", "HEAD", "-f", SCRATCH], "git could not find the repository"],
    [["--since", "HEAD"], "Name them with -f"],
  ])("%j cannot answer", async (args, cause) =>
    expect(await rolegraph(["diff", ...args], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    }),
  );

  test("--fail-on sets the status, and a gate passes nothing that it could not read", async () => {
    const statusOf = async (args, folder = cwd) =>
      (await rolegraph(`diff --since HEAD -f deploy ${args}`.trim(), { cwd: folder })).status;
    expect(
      await inTurn(["", "--fail-on gain", "--fail-on loss,risk --policy rbac-policy.yaml"], (args) => statusOf(args)),
    ).toEqual([0, 1, 0]);
    expect(await statusOf("--fail-on loss", repositoryWith({ "deploy/base.yaml": HARMLESS }).cwd)).toBe(1);
    expect(await statusOf("--fail-on risk", repositoryWith({ "deploy/peek.yaml": FEEDER }).cwd)).toBe(1);
    expect(
      await statusOf(
        "--fail-on gain",
        repositoryWith({ "deploy/peek.yaml": FEEDER.replace("verbs: [get]", "verbs: get") }).cwd,
      ),
    ).toBe(2);
  });
});

test("--to-defaults shows what an upgrade changes", async () => {
  const { items } = await rolegraphJson("diff --defaults v1.33.4 --to-defaults 1.34");
  expect(items).toContainEqual({
    subject: { kind: "Group", name: "system:monitoring" },
    gained: [rule("get", "core", "nodes/metrics")],
    lost: [],
  });
  expect(await rolegraph("roles --defaults 1.28")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("1.29, 1.30"),
  });
});

describe("the comment", () => {
  test("has the verdict, the checks, the risks and the causes in that order, and a link that gives the same answer", async () => {
    const { cwd } = repositoryWith({ "deploy/peek.yaml": FEEDER, "rbac-policy.yaml": `${POLICY}# private\n` });
    const { stdout, status } = await rolegraph(
      "diff --since HEAD -f deploy --policy rbac-policy.yaml -o markdown --base-url https://rbac.example.test/",
      { cwd },
    );
    expect([status, ...stdout.match(/^#+ .*/gm)]).toEqual([
      1,
      "### ❌ RBAC: fail. This change breaks 1 check and opens 1 risk or escalation path.",
      "#### Broken checks",
      "#### New paths and risks",
      "#### Who gains what",
    ]);
    expect(stdout).toMatch(
      /Through \*\*`ClusterRole peek`\*\* \(`deploy\/peek\.yaml:1`\), `Group devs` in prod-eu gains:/,
    );
    const address = parseAddress(/<https:\/\/rbac\.example\.test\/(#.*)>/.exec(stdout)[1]);
    const [before, after] = await Promise.all(
      ["data", "versus"].map((key) => buildState({ base: decodeLinkData(address.params.get(key)) })),
    );
    const policy = address.params.get("policy");
    expect([
      faultOfAddress(address),
      policy.includes("private"),
      ask({ before, after }, "diff-checks", { policy }).total,
    ]).toEqual([undefined, false, 1]);
  });

  test("fits GitHub's limit, with its folds closed and its link kept, however large the change", async () => {
    const name = (index) => `é${shortHash(String(index ** 3))}-${index}`.repeat(6);
    const objects = Array.from({ length: 1500 }, (_, index) => [
      role(name(index), [rule("get create", "core", `secrets pods r${index}`)]),
      binding(name(index), name(index), `<b>@${name(index)}`),
    ]);
    const comparison = {
      before: await stateOfText(BASE),
      after: await stateOfText(BASE, objectsToYaml(objects.flat())),
    };
    const review = askAboutChange(comparison, { policy: [POLICY], file: ["policy.yaml"] });
    const text = diffComment(review, linkToChange(comparison, review, "https://rbac.example.test/"));
    expect(Buffer.byteLength(text)).toBeLessThan(65_536);
    expect(text.match(/<details>/g)).toHaveLength(text.match(/<\/details>/g).length);
    expect(text).toMatch(/and 1,495 more[^]*does not fit[^]*#\/roles\?link=/);
    expect(text.replace(/```[^]*?```|`[^`\n]*`/g, "")).not.toMatch(/<b>|@/);
  });

  test.each([
    ["a new binding", [binding("shop/new", "edit", "ann")], "RoleBinding shop/new"],
    [
      "a label on a role that was there",
      [role("idle", [rule("get", "core", "nodes")], { labels: { to: "all" } })],
      "ClusterRole idle",
    ],
    ["a selector", [aggregated("all", [{ to: "all" }, { idle: "yes" }])], "ClusterRole all"],
  ])("names %s as the cause", async (_, change, cause) => {
    const base = objectsToYaml([
      aggregated("all", { to: "all" }),
      role("idle", [rule("get", "core", "nodes")], { labels: { idle: "yes" } }),
      binding("all", "all", "bob"),
    ]);
    const [before, after] = [await stateOfText(base), await stateOfText(base, objectsToYaml(change))];
    const causes = (comparison) =>
      ask(comparison, "diff-causes", {}).items.map(({ object, side }) => [formatRef(object), side]);
    expect([causes({ before, after }), causes({ before: after, after: before })]).toEqual([
      [[cause, "gained"]],
      [[cause, "lost"]],
    ]);
  });
});

describe("the files for CI systems", () => {
  const yamlAt = (name) => readSettings(readFileSync(path.join(ROOT, name), "utf8")).document.value;
  const bin = mkdtempSync(path.join(SCRATCH, "bin"));
  symlinkSync(BIN, path.join(bin, "rolegraph"));
  // It stands in for GitHub Enterprise with a personal token: it notes each call, and knows one earlier comment once it has posted.
  writeFileSync(
    path.join(bin, "gh"),
    '#!/bin/sh\n[ "$GH_HOST" = git.example.test ] || exit 1\nif [ "$2" = user ]; then echo 5; elif [ "$2" = --paginate ]; then case "$5" in *"user.id == 5"*) ;; *) exit 1;; esac; [ ! -f "$RUNNER_TEMP/calls" ] || echo 7; else echo "$4 $5" >> "$RUNNER_TEMP/calls"; fi',
    { mode: 0o755 },
  );
  const shell = (script, cwd, env) =>
    spawnSync("bash", ["-eo", "pipefail", "-c", script], {
      cwd,
      encoding: "utf8",
      env: { ...ENV, PATH: `${bin}:${ENV.PATH}`, ...env },
    });

  test("a risk that a change accepts in the baseline still needs a reviewer's approval", async () => {
    const { cwd } = repositoryWith({ "deploy/peek.yaml": FEEDER });
    const gate = "diff --since main -f deploy/ --baseline rbac-baseline.json --fail-on risk";
    expect((await rolegraph(`${gate} --accept * --reason Meant`, { cwd })).stderr).toContain("now also accepts");
    expect([(await rolegraph(gate, { cwd })).status, (await rolegraph(`${gate} --approved`, { cwd })).status]).toEqual([
      1, 0,
    ]);
  });

  /** Runs the action's steps but the build, as a runner does. */
  function runAction(cwd, given, RUNNER_TEMP = mkdtempSync(path.join(SCRATCH, "runner"))) {
    const { inputs, runs } = yamlAt("action.yml");
    const read = (name) => readFileSync(path.join(RUNNER_TEMP, name), "utf8");
    const runner = {
      RUNNER_TEMP,
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_REPOSITORY: "team/infra",
      GITHUB_SERVER_URL: "https://git.example.test",
      GITHUB_OUTPUT: `${RUNNER_TEMP}/output`,
      GITHUB_STEP_SUMMARY: `${RUNNER_TEMP}/summary`,
    };
    const valueOf = (expression) => {
      const [, input] = /inputs\.(\S+)/.exec(expression) ?? [];
      return input
        ? (given[input] ?? inputs[input].default.replace(/^\$.*/, ""))
        : expression.includes("steps.gate")
          ? /(\d)\n$/.exec(read("output"))[1]
          : ({ "pull_request.number": "12", ...given.event }[/github\.event\.(\S+)/.exec(expression)?.[1]] ?? "");
    };
    const statuses = runs.steps.slice(1).map(
      ({ run, env }) =>
        shell(run, cwd, {
          ...runner,
          ...Object.fromEntries(Object.entries(env).map(([key, value]) => [key, valueOf(value)])),
        }).status,
    );
    return { statuses, summary: read("summary"), calls: read("calls"), RUNNER_TEMP };
  }

  test("the action fetches the base of a shallow clone, comments once, and fails a pull request that breaks a check", () => {
    const { cwd: origin, git, commit, first } = repositoryWith({});
    commit({ "deploy/peek.yaml": FEEDER });
    const cwd = `${origin}-clone`;
    git("clone", "--depth=1", pathToFileURL(origin).href, cwd);
    const failed = runAction(cwd, { path: "deploy\n", since: first });
    expect(failed).toMatchObject({ statuses: [0, 0, 1], summary: expect.stringMatching(/^### ❌/) });
    const passed = runAction(cwd, { path: "deploy/base.yaml", args: "--defaults=1.31" }, failed.RUNNER_TEMP);
    expect(passed).toMatchObject({
      statuses: [0, 0, 0],
      calls: "POST repos/team/infra/issues/12/comments\nPATCH repos/team/infra/issues/comments/7\n",
    });
    expect(runAction(cwd, { path: "$(touch made)" })).toMatchObject({
      statuses: [0, 0, 2],
      summary: expect.stringContaining("could not answer"),
    });
    expect(existsSync(path.join(cwd, "made"))).toBe(false);
  });

  /** A pull request as GitHub offers it: its branch began at `first`, and main has moved on since. */
  function mergedPullRequest(atFirst, onMain, change) {
    const {
      cwd: origin,
      git,
      commit,
      first,
    } = scratchRepository({ "rbac-policy.yaml": POLICY, "deploy/base.yaml": BASE, ...atFirst });
    git("switch", "--create", "change");
    const head = commit(change);
    git("switch", "main");
    commit(onMain);
    git("switch", "--create", "merged");
    git("merge", "--no-ff", "--no-edit", head);
    git("update-ref", "refs/pull/12/merge", "HEAD");
    const event = {
      "pull_request.head.sha": head,
      "pull_request.base.sha": first,
      "pull_request.user.login": "author",
    };
    let clones = 0;
    const cloneOf = (branch, depth = ["--depth=1"]) => {
      const cwd = `${origin}-${clones++}`;
      git("clone", ...depth, `--branch=${branch}`, pathToFileURL(origin).href, cwd);
      return cwd;
    };
    const statusOn = (branch, more = {}) =>
      runAction(cloneOf(branch), { path: "deploy", event: { ...event, ...more } }).statuses.at(-1);
    return { first, cloneOf, statusOn };
  }
  const ADMIN = objectsToYaml([binding("dev/ci", "admin", "ci")]);

  test("the action judges the merge against its first parent, whatever is checked out, and fails on a new risk", () => {
    const regrant = mergedPullRequest(
      { "deploy/old.yaml": ADMIN },
      { "deploy/old.yaml": undefined },
      {
        "deploy/again.yaml": `# Again\n${ADMIN.replace("name: ci", "name: again")}${"# Padding, so that git sees no renamed file.\n".repeat(20)}`,
      },
    );
    expect(["merged", "main", "change"].map((branch) => regrant.statusOn(branch))).toEqual([1, 1, 1]);
    expect(regrant.statusOn("main", { "pull_request.head.sha": regrant.first })).toBe(2);
    const readme = mergedPullRequest({}, { "deploy/new.yaml": ADMIN }, { "README.md": "Hello" });
    expect(readme.statusOn("merged")).toBe(0);

    const { script, variables } = yamlAt("integrations/gitlab-ci.yml").rbac;
    const inGitlab = ({ cloneOf, first }) =>
      shell(script.join("\n"), cloneOf("merged", []), {
        ...variables,
        CI_MERGE_REQUEST_EVENT_TYPE: "merged_result",
        CI_MERGE_REQUEST_DIFF_BASE_SHA: first,
      }).status;
    expect([regrant, readme].map(inGitlab)).toEqual([1, 0]);
  });

  test("a reviewer's label approves the run that it starts, and lapses at the next push", () => {
    const { statusOn } = mergedPullRequest({}, {}, { "deploy/secret.yaml": "\0GITCRYPT" });
    const labeled = { action: "labeled", "label.name": "rbac-approved", "sender.login": "reviewer" };
    const events = [
      labeled,
      { ...labeled, "sender.login": "author" },
      { ...labeled, "label.name": "bug" },
      { ...labeled, action: "synchronize" },
    ];
    expect(events.map((event) => statusOn("merged", event))).toEqual([0, 2, 2, 2]);
  });

  test("on a clean checkout the hook judges the branch, or says that it cannot", () => {
    const { cloneOf } = mergedPullRequest({}, {}, { "deploy/peek.yaml": FEEDER });
    const { entry, args } = yamlAt(".pre-commit-hooks.yaml").find(({ id }) => id === "rolegraph-diff");
    const statusIn = (cwd) => shell(`git remote set-head origin --delete; ${entry} ${args.join(" ")}`, cwd).status;
    expect([cloneOf("change", []), cloneOf("change")].map(statusIn)).toEqual([1, 2]);
  });

  test("GitLab's job and the pre-commit hooks pass a harmless change, and fail one that breaks a check", () => {
    const { script, variables, artifacts } = yamlAt("integrations/gitlab-ci.yml").rbac;
    const statusesWith = (text) => {
      const { cwd, first } = repositoryWith({ "deploy/new.yaml": text });
      const job = shell(script.join("\n"), cwd, { ...variables, CI_MERGE_REQUEST_DIFF_BASE_SHA: first });
      for (const name of [...artifacts.paths, artifacts.reports.junit])
        expect(readFileSync(path.join(cwd, name), "utf8")).toMatch(/RBAC|testsuite/);
      return [
        job,
        ...yamlAt(".pre-commit-hooks.yaml").map(({ entry, args }) => shell([entry, ...args].join(" "), cwd)),
      ].map(({ status }) => status);
    };
    expect([statusesWith(HARMLESS), statusesWith(FEEDER)]).toEqual([
      [0, 0, 0, 0],
      [1, 1, 1, 0],
    ]);
  });
});
