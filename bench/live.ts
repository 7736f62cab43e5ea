/** Against a real control plane that holds the big cluster. */
import { setTimeout as sleep } from "node:timers/promises";
import { readManifests } from "@rolegraph/manifests";
import { signedIn, verdictOf } from "@rolegraph/rbac";
import { buildState, defaultsBase } from "@rolegraph/sources";
import { ControlPlane, inParallel, pathOf, until } from "../scripts/control-plane.ts";
import { ensureControlPlane } from "../scripts/test-tools.ts";
import { EVERYWHERE, feeder, feeds, generate, grant, manifests, numbers, range } from "./generate.ts";
import { listOf, memoryOf, node, quantile, race, report, rolegraph, serve } from "./measure.ts";

const RBAC_LISTS = ["clusterroles", "clusterrolebindings", "roles", "rolebindings"];
const LISTS = [...RBAC_LISTS.map((name) => `/apis/rbac.authorization.k8s.io/v1/${name}`), "/api/v1/serviceaccounts"];
/** Between a client's answer and its next question. */
const PAUSE_MS = 500;
const next = numbers();

const QUESTIONS: Readonly<Record<string, () => string>> = {
  "`aggregation`": () => `aggregation?role=${["admin", "edit", "view", `operator-${next(200)}`][next(4)] ?? ""}`,
  "`access`": () => `access?user=system:serviceaccount:tenant-${next(5000)}:deployer&namespace=tenant-${next(5000)}`,
  "`access`, the account bound everywhere": () => `access?user=${EVERYWHERE}&namespace=tenant-${next(5000)}`,
  "`who-can`": () => `who-can?verb=get&resource=secrets&namespace=tenant-${next(5000)}`,
};

export async function startBigCluster(): Promise<ControlPlane> {
  const plane = await ControlPlane.start({ audited: false, modestController: true });
  await plane.put(generate(5000));
  await plane.settle();
  return plane;
}

/** A process that fetches and parses the five lists, so many times, a few at once, each time over new connections. */
export function fetchingLists(plane: ControlPlane, times = 1, atOnce = 1): string[] {
  return node(`const options = { agent: false, ca: require("fs").readFileSync(${JSON.stringify(plane.certificate)}), headers: { authorization: "Bearer ${plane.tokens.explorer}" } };
    const get = (path) => new Promise((done) => require("https").get("${plane.server}" + path, options, async (reply) => done(void JSON.parse(Buffer.concat(await reply.toArray())))));
    let left = ${times};
    for (let lane = 0; lane < ${atOnce}; lane++) (async () => { while (left-- > 0) await Promise.all(${JSON.stringify(LISTS)}.map(get)); })();`);
}

export async function benchLive(plane: ControlPlane): Promise<void> {
  const config = plane.kubeconfig("explorer");
  const kubectl = (args: string): string[] => [
    ensureControlPlane()?.kubectl ?? "",
    `--kubeconfig=${config}`,
    `--cache-dir=${plane.file("cache")}`,
    ...args.split(" "),
  ];

  const { bare, ours } = await race(
    {
      bare: fetchingLists(plane),
      ours: rolegraph(`who-can get secrets -n tenant-7 --kubeconfig ${config}`),
    },
    15,
  );
  const { dump } = await race({ dump: kubectl(`get ${RBAC_LISTS.join()},serviceaccounts -A -o json`) }, 1);
  report("Cold `who-can`, live cluster", ours.ms, "ms", { baseline: bare.ms, of: "fetching five lists", atMost: 1.5 });
  report("The same", ours.ms, "ms", { baseline: dump.ms, of: "`kubectl get`", atMost: 1 / 8 });
  report("Its memory", ours.mib, "MiB", { atMost: 400 });

  const policy = (
    await buildState({
      base: defaultsBase(),
      manifests: readManifests([{ name: "big", text: listOf(generate(5000)) }]),
    })
  ).policy;
  const reviews = range(5000, (index) => {
    const namespace = `tenant-${next(5000)}`;
    const user = [
      EVERYWHERE,
      `user-${index}`,
      ...["app", "deployer"].map((name) => `system:serviceaccount:${namespace}:${name}`),
    ][next(4)];
    const target = next(2)
      ? { group: "", resource: "secrets" }
      : { group: `operator-${next(200)}.example.test`, resource: "kind1s" };
    return { identity: signedIn(user), request: { verb: ["get", "delete"][next(2)] ?? "", ...target, namespace } };
  });
  let started = performance.now();
  const truth = await inParallel(reviews, ({ identity, request }) =>
    plane.allows({ ...identity, resourceAttributes: request }),
  );
  const theirs = reviews.length / (performance.now() - started);
  const decideAll = (): number =>
    reviews.filter(({ identity, request }, index) => (verdictOf(policy, identity, request) === "yes") !== truth[index])
      .length;
  if (decideAll() > 0) throw new Error("A decision differs from the API server's.");
  started = performance.now();
  range(400, decideAll);
  report("Decisions in process", (400_000 * reviews.length) / (performance.now() - started), "a second", {
    baseline: theirs * 1000,
    of: "SubjectAccessReviews",
    atLeast: 1000,
  });

  const { list } = await race({ list: kubectl(`auth can-i --list -n tenant-7 --as ${EVERYWHERE}`) });
  const server = await serve(`--kubeconfig ${config}`);
  for (const [name, question] of Object.entries(QUESTIONS)) {
    const times: number[] = [];
    for (let round = 0; round < 250; round++) {
      started = performance.now();
      await (await fetch(`${server.url}api/v1/contexts/test/${question()}`)).arrayBuffer();
      if (round >= 50) times.push(performance.now() - started);
    }
    report(`Warm HTTP, 95%: ${name}`, quantile(times, 0.95), "ms", {
      baseline: list.ms,
      of: "`kubectl auth can-i --list`",
      atMost: 0.1,
    });
  }
  server.stop();
}

/** What the Overview asks. */
const AUDITS = [
  "escalations?target=cluster-admin&limit=5&each=true&chokePoints=false",
  "powerful?limit=5",
  "lint?limit=500",
];

export async function benchChange(plane: ControlPlane): Promise<void> {
  const server = await serve(`--kubeconfig ${plane.kubeconfig("explorer")}`);
  const get = async (question: string): Promise<string> =>
    (await fetch(`${server.url}api/v1/contexts/test/${question}`)).text();
  const audit = async (): Promise<number> => {
    // The server builds its indexes once a state has lasted a second, which is no part of the audits.
    await sleep(4000);
    const started = performance.now();
    await Promise.all(AUDITS.map(get));
    return performance.now() - started;
  };
  await get("summary");
  const [cold, later]: [number, number[]] = [await audit(), []];
  for (let round = 0; round < 7; round++) {
    const name = `visitor-${round}`;
    await plane.put(manifests([grant("visitor", "tenant-2", "edit", { kind: "User", name })]));
    await until("the change shows", async () =>
      (await get(`can-i?user=${name}&verb=get&resource=pods&namespace=tenant-2`)).includes('"allowed":true'),
    );
    later.push(await audit());
  }
  server.stop();
  report("The Overview's audits after one binding changes", quantile(later, 0.5), "ms", {
    baseline: cold,
    of: "the same cold",
    atMost: 0.1,
  });
}

/** Each change gives one binding two subjects of the same number, so an answer that mixed states would show two numbers. */
export async function benchLoad(plane: ControlPlane): Promise<void> {
  await plane.put(
    manifests([
      grant("mark", "tenant-1", "view", { kind: "User", name: "nobody" }),
      feeder("churn", feeds("edit"), []),
    ]),
  );
  const server = await serve(`--kubeconfig ${plane.kubeconfig("explorer")}`);
  const get = (question: string): Promise<Response> => fetch(`${server.url}api/v1/contexts/test/${question}`);
  const marked = async (): Promise<number[]> =>
    [
      ...(await (await get("who-can?verb=get&resource=pods&namespace=tenant-1&q=mark-")).text()).matchAll(
        /"mark-[ab]-(\d+)"/g,
      ),
    ].map(([, number]) => Number(number));
  await marked();
  // The server builds its indexes once the cluster is read.
  await sleep(5000);
  const [times, lags, memory, sent]: [number[], number[], number[], number[]] = [[], [], [], []];
  let [errors, mixed, seen] = [0, 0, -1];
  const end = performance.now() + 60_000;

  const change = async (): Promise<void> => {
    for (let tick = 0; performance.now() < end; tick++) {
      const subjects = ["a", "b"].map((letter) => ({ kind: "User", name: `mark-${letter}-${sent.length}` }) as const);
      const binding = { ...grant("mark", "tenant-1", "view", { kind: "User", name: "" }), subjects };
      // One change in twenty is to a feeder of edit, which makes the controller rewrite edit and admin.
      const object =
        tick % 20 === 19
          ? feeder("churn", feeds("edit"), [{ apiGroups: ["churn.test"], resources: [`r${tick}`], verbs: ["get"] }])
          : binding;
      const [manifest] = manifests([object]);
      if (object === binding) sent.push(performance.now());
      if (manifest) await plane.request("PUT", pathOf(manifest, true), manifest);
      if (tick % 20 === 0) memory.push(memoryOf(server.pid, "VmRSS"));
      await sleep(Math.max(0, end - 60_000 + (tick + 1) * 50 - performance.now()));
    }
  };
  const watch = async (): Promise<void> => {
    for (; performance.now() < end; await sleep(50)) {
      const numbers = await marked();
      if (new Set(numbers).size > 1) mixed++;
      for (; seen < (numbers[0] ?? -1); seen++) lags.push(performance.now() - (sent[seen + 1] ?? NaN));
    }
  };
  const browse = async (): Promise<void> => {
    const questions = Object.values(QUESTIONS);
    for (await sleep(next(PAUSE_MS)); performance.now() < end; await sleep(PAUSE_MS)) {
      const started = performance.now();
      const response = await get(questions[next(questions.length)]?.() ?? "").catch(() => undefined);
      await response?.arrayBuffer();
      if (!response?.ok) errors++;
      times.push(performance.now() - started);
    }
  };
  await Promise.all([change(), watch(), ...range(50, browse)]);
  await until("the last change shows", async () => (await marked())[0] === sent.length - 1);
  server.stop();
  report(`50 clients that pause ${PAUSE_MS} ms: errors in ${times.length} answers`, errors, "answers", { atMost: 0 });
  report("Answers that mix two states", mixed, "answers", { atMost: 0 });
  report("Time of an answer, 95%", quantile(times, 0.95), "ms");
  report(`The slowest of ${lags.length} changes shows after`, quantile(lags, 1), "ms", { atMost: 1000 });
  report("Memory in the last 20 s", quantile(memory.slice(-20), 0.5), "MiB", {
    baseline: quantile(memory.slice(-40, -20), 0.5),
    of: "the 20 s before",
    atMost: 1.15,
  });
}
