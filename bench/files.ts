/** Whole processes on files. */
import { toYaml } from "@rolegraph/manifests";
import { feeder, feeds, generate, manifests, operatorsOfGitOps, range } from "./generate.ts";
import { listOf, node, race, report, rolegraph, save } from "./measure.ts";

const WHO_CAN = "who-can get secrets -n tenant-7";

export const NEW_FEEDER = save(
  "feeder.json",
  listOf(
    manifests([feeder("new", feeds("edit"), [{ apiGroups: ["new.test"], resources: ["things"], verbs: ["get"] }])]),
  ),
);

function audits(file: string): Record<"lint" | "risks" | "escalations" | "diff", string[]> {
  const on = (command: string): string[] => rolegraph(`${command} -f ${file}`);
  return {
    lint: on("lint"),
    risks: on("risks"),
    escalations: on("escalations"),
    diff: on(`diff --change ${NEW_FEEDER}`),
  };
}

export async function benchFiles(): Promise<void> {
  const objects = generate(5000);
  const [json, yaml] = [
    save("big.json", listOf(objects)),
    save("big.yaml", objects.map((each) => toYaml(each)).join("---\n")),
  ];
  const read = (file: string): string => `require("fs").readFileSync(${JSON.stringify(file)}, "utf8")`;
  const costs = await race(
    {
      parse: node(`JSON.parse(${read(json)})`),
      whoCan: rolegraph(`${WHO_CAN} -f ${json}`),
      ...audits(json),
    },
    9,
  );
  report("Cold `who-can`, JSON file", costs.whoCan.ms, "ms", {
    baseline: costs.parse.ms,
    of: "JSON.parse",
    atMost: 2.5,
  });
  for (const name of ["lint", "diff", "risks", "escalations"] as const)
    report(`Cold \`${name}\``, costs[name].ms, "ms", { baseline: costs.parse.ms, of: "JSON.parse", atMost: 5 });
  const slow = await race({
    parse: node(`require("js-yaml").loadAll(${read(yaml)})`),
    whoCan: rolegraph(`${WHO_CAN} -f ${yaml}`),
  });
  report("Cold `who-can`, YAML file", slow.whoCan.ms, "ms", { baseline: slow.parse.ms, of: "js-yaml", atMost: 1.5 });
  const small = save(
    "small.yaml",
    generate(1)
      .map((each) => toYaml(each))
      .join("---\n"),
  );
  const start = await race(
    { bare: node("0"), canI: rolegraph(`can-i get pods -n tenant-0 --as user-0 -f ${small}`) },
    31,
  );
  report("`can-i`, small file", start.canI.ms, "ms", { baseline: start.bare.ms, of: "`node -e 0`", atMost: 3 });
}

/** Checks as a team keeps them: of all three kinds, about one tenant, a series of them, or the whole cluster. */
function policyFile(indirect: boolean): string {
  const cans = [
    { verbs: ["get", "list", "watch"], resources: ["secrets"] },
    { verbs: ["create", "update", "patch"], resources: ["deployments.apps"] },
    { verbs: ["create"], resources: ["pods/exec"] },
    { verbs: ["*"], resources: ["rolebindings", "roles"] },
    { verbs: ["delete"], resources: ["*"] },
  ];
  const checks = range(50, (at) => {
    const [name, can, kind] = [`check-${at}`, cans[at % cans.length], Math.floor(at / cans.length)];
    const namespaces = [kind % 2 === 0 ? `tenant-${at}` : `tenant-${at}*`];
    if (kind < 4) return { name, can: { ...can, namespaces }, only: ["Group/*", `User/user-${at}*`], indirect };
    if (kind < 6) return { name, can, only: ["Group/*", "User/user-*", "ServiceAccount/tenant-*/*"], indirect };
    if (kind < 9) return { name, can, never: ["Group/interns", `User/user-${at}`], indirect };
    return { name, can: { ...can, namespaces: [`tenant-${at}`] }, must: [`User/user-${at}`] };
  });
  return save(
    `policy-${String(indirect)}.yaml`,
    toYaml({ format: "rolegraph-policy", version: 1, known: ["Group/interns"], checks }),
  );
}

export async function benchChecks(): Promise<void> {
  const json = save("big.json", listOf(generate(5000)));
  const check = (indirect: boolean): string[] => rolegraph(`check --policy ${policyFile(indirect)} -f ${json}`);
  const { whoCan, direct, indirect } = await race(
    { whoCan: rolegraph(`${WHO_CAN} -f ${json}`), direct: check(false), indirect: check(true) },
    9,
  );
  report("`check`, 50 checks", direct.ms, "ms", { baseline: whoCan.ms, of: "a cold `who-can`", atMost: 2 });
  report("The same with `indirect`", indirect.ms, "ms", { baseline: whoCan.ms, of: "a cold `who-can`", atMost: 4 });
}

export async function benchScale(): Promise<void> {
  const [one, ten] = [save("big.json", listOf(generate(5000))), save("huge.json", listOf(generate(50_000)))];
  const work = (file: string) => ({ "who-can": rolegraph(`${WHO_CAN} -f ${file}`), ...audits(file) });
  for (const name of Object.keys(work(one)) as (keyof ReturnType<typeof work>)[]) {
    const { small, large } = await race({ small: work(one)[name], large: work(ten)[name] }, 3);
    report(`Ten times the objects: \`${name}\``, large.ms, "ms", {
      baseline: small.ms,
      of: "62,200",
      atMost: 11,
    });
    report(
      "Its memory",
      large.mib,
      "MiB",
      name === "who-can" ? { atMost: 1024 } : { baseline: small.mib, of: "62,200", atMost: 11 },
    );
  }
}

export async function benchOperators(): Promise<void> {
  const withOperators = (name: string, namespaces: number): string =>
    save(name, listOf([...generate(namespaces), ...operatorsOfGitOps()]));
  const [one, ten] = [withOperators("gitops.json", 5000), withOperators("gitops-huge.json", 50_000)];
  const parse = node(`JSON.parse(require("fs").readFileSync(${JSON.stringify(one)}, "utf8"))`);
  for (const name of ["escalations", "risks"] as const) {
    const costs = await race({ parse, small: audits(one)[name], large: audits(ten)[name] }, 1);
    report(`\`${name}\` with Flux and Argo CD`, costs.small.ms, "ms", {
      baseline: costs.parse.ms,
      of: "JSON.parse",
      atMost: 5,
    });
    report("Ten times the objects", costs.large.ms, "ms", { baseline: costs.small.ms, of: "62,200", atMost: 11 });
  }
}
