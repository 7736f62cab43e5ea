/** What programs and files rely on in each release. Never edit `e2e/frozen`: add a folder for a new release. */
import { cpSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { createProgram } from "../../apps/cli/src/program.ts";
import { rolegraph, rolegraphJson, ROOT, SCRATCH, serve } from "../support/command.ts";
import { answerFields, fieldsOf } from "../support/fields.ts";
import { send } from "../support/http.ts";

const program = await createProgram();
const LIBRARY = path.join(ROOT, "packages/library/dist");
const POD_CASE = "e2e/cases/escalation-through-pod.yaml";
/** The parameters and fields that are gone. The changelog has an upgrade step for each. */
const GONE = {
  accepted: /^(?:risks|escalations|triage|powerful|access-graph|diff-risks) accepted$/,
  fingerprints: /^(?:risks |escalations |triage \w+\.)fingerprints\b/,
  cuts: /^escalations cuts\b/,
  fixes: /^triage fixes\b/,
};
const isKept = (question) => (name) => !Object.values(GONE).some((pattern) => pattern.test(`${question} ${name}`));

test.each(Object.keys(GONE))("the changelog tells that %s is gone", (name) => {
  expect(readFileSync(path.join(ROOT, "CHANGELOG.md"), "utf8")).toContain(`\`${name}\``);
});

const missing = (released, present) => released.filter((each) => each !== "" && !present.includes(each));

describe.each(readdirSync(path.join(ROOT, "e2e/frozen")))("release %s", async (release) => {
  const folder = path.join(ROOT, "e2e/frozen", release);
  const contract = JSON.parse(readFileSync(path.join(folder, "contract.json"), "utf8"));
  const dataDir = path.join(SCRATCH, release);
  cpSync(path.join(folder, "short-links"), dataDir, { recursive: true });
  const server = await serve(["--demo", "--data-dir", dataDir]);
  afterAll(server.stop);
  const get = async (route) => (await send(`${server.url}api/v1/${route}`)).json();

  test.each(Object.entries(contract.commands))("%s keeps its exit status and JSON fields", async (args, released) => {
    // The demo has since got Flux, which keeps open the paths that the released deletion closed.
    const more = args.includes("--delete") ? " --delete clusterrolebinding/cluster-reconciler" : "";
    const { status, stdout } = await rolegraph(`${args}${more} --demo -o json`);
    const fields = stdout === "" ? [] : fieldsOf(JSON.parse(stdout));
    expect([status, missing(released.fields.split(" "), fields)]).toEqual([released.status, []]);
  });

  test.each(Object.entries(contract.flags))("%s keeps its flags and their choices", (name, flags) => {
    const { options } = program.commands.find((command) => command.name() === name);
    const present = options.flatMap(({ short, long, argChoices = [] }) => [
      short,
      long,
      ...argChoices.map((choice) => `${long}=${choice}`),
    ]);
    expect(missing(flags.split(" "), present)).toEqual([]);
  });

  test("every route, parameter and field is still served", async () => {
    const document = await get("openapi.json");
    const { paths } = document;
    const routes = Object.entries(paths).map(([route, methods]) => `${Object.keys(methods)[0]} ${route}`);
    expect(missing(contract.routes, routes)).toEqual([]);
    for (const [name, { parameters, schema = "" }] of Object.entries(contract.questions)) {
      const present = paths[`/api/v1/contexts/{context}/${name}`].get.parameters.map((each) => each.name);
      const gone = [
        ...missing(parameters.split(" "), present),
        ...missing(schema.split(" "), answerFields(document, name)),
      ];
      expect.soft(gone.filter(isKept(name)), name).toEqual([]);
    }
  });

  test("the library keeps its documented exports", async () => {
    const library = await import(path.join(LIBRARY, "index.js"));
    expect(missing(contract.exports, Object.keys(library))).toEqual([]);

    const files = [{ name: "pod.yaml", text: readFileSync(path.join(ROOT, POD_CASE), "utf8") }];
    const policy = library.policyOf(files);
    const { allowed } = library.whoCan(policy, { verb: "create", group: "", resource: "pods", namespace: "ops" });
    expect(allowed.map(({ subject }) => subject.name)).toContain("tester");
    expect(library.diffPolicies(policy, new library.Policy(policy.snapshot))).toEqual({ roles: [], subjects: [] });
  });

  test("its snapshot gives the answers of the manifests that it was taken from", async () => {
    const paths = async (file) => (await rolegraphJson(["escalations", "-f", file])).items;
    expect(await paths(path.join(folder, "snapshot.json"))).toEqual(await paths(POD_CASE));
    expect((await paths(POD_CASE))[0]).toMatchObject({ subject: { name: "tester" }, target: "cluster-admin" });
  });

  test.each(["risks", "escalations"])("its baseline still accepts all %s", async (command) => {
    const answer = await rolegraphJson([command, "-f", POD_CASE, "--baseline", path.join(folder, "baseline.json")]);
    expect([answer.items, answer.accepted > 5]).toEqual([[], true]);
  });

  test("its short links are still served", async () => {
    const [id] = readdirSync(dataDir);
    expect(await get(`links/${id}`)).toEqual({ data: readFileSync(path.join(dataDir, id), "utf8") });
  });
});

describe("what only the second build of 0.1.0 stored", () => {
  const frozen = (name) => path.join(ROOT, "e2e/frozen/0.1.0-7ea13ed", name);

  test("its history has its states and changes, and takes another record", async () => {
    const dataDir = path.join(SCRATCH, "released-history");
    cpSync(frozen("history.db"), path.join(dataDir, "history.db"));
    const holders = async (source) => (await rolegraphJson(`who-can create pods -n ops ${source}`)).items;
    expect(await holders(`--at now --data-dir ${dataDir}`)).toEqual(await holders(`-f ${POD_CASE}`));
    expect((await rolegraph(`history --data-dir ${dataDir}`)).stdout).toContain("User tester in ops gained");
    expect((await rolegraph(`record --demo --name prod --data-dir ${dataDir}`)).status).toBe(0);
  });

  test("its policy file holds for its manifests, and fails for others", async () => {
    const statusOn = async (source) => (await rolegraph(`check --policy ${frozen("policy.yaml")} ${source}`)).status;
    expect([await statusOn(`-f ${POD_CASE}`), await statusOn("--demo")]).toEqual([0, 1]);
  });

  test("its baseline of version 3 accepts what it did", async () => {
    const baseline = frozen("baseline-with-reasons.json");
    expect(await rolegraphJson(["risks", "-f", POD_CASE, "--baseline", baseline])).toMatchObject({
      items: [],
      accepted: 17,
    });
  });
});
