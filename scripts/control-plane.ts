/** A real Kubernetes control plane on loopback, without nodes, for tests, benchmarks and generating the defaults. */
import { spawn, spawnSync, type ChildProcess, type SpawnSyncReturns } from "node:child_process";
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import https from "node:https";
import net from "node:net";
import { constants, setPriority, tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { ensureControlPlane, type Programs } from "./test-tools.ts";

/** The aggregated role by which `settle` sees the controller at work. */
const MARKER = "settle";

/** Aggregation has settled once no role has changed for this long. */
const QUIET_MS = 700;

export interface Reply {
  readonly status: number;
  readonly body: Record<string, unknown>;
}

export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace?: string };
}

/** `admin` is for setting scenes. Rolegraph runs as one of the others, so the audit log tells its requests apart. */
const USERS = { admin: "system:masters", explorer: "system:masters", limited: "guests" } as const;
export type UserName = keyof typeof USERS;

export async function freePort(): Promise<number> {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as net.AddressInfo;
  await once(server.close(), "close");
  return port;
}

export async function until(what: string, holds: () => boolean | Promise<boolean>, seconds = 60): Promise<void> {
  for (const deadline = Date.now() + seconds * 1000; !(await holds()); await sleep(50)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}.`);
  }
}

/** Maps with a few calls in flight at a time. */
export async function inParallel<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const lane = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: 12 }, lane));
  return results;
}

export function pathOf({ apiVersion, kind, metadata }: Manifest, named = false): string {
  const scope = metadata.namespace === undefined ? "" : `/namespaces/${metadata.namespace}`;
  const name = named ? `/${encodeURIComponent(metadata.name)}` : "";
  return `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}${scope}/${kind.toLowerCase()}s${name}`;
}

/** What another process needs to take over a running control plane. */
export interface PlaneHandle {
  readonly folder: string;
  readonly tokens: Readonly<Record<UserName, string>>;
  readonly port: number;
  readonly etcdUrl: string;
  readonly pids: Partial<Record<keyof Programs, number>>;
  readonly audited: boolean;
  /** A modest controller takes only spare processor time, as if it ran on another machine. */
  readonly modestController: boolean;
}

function kill(pid: number | undefined): void {
  try {
    if (pid) process.kill(pid, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

export class ControlPlane {
  readonly handle: PlaneHandle;
  readonly tokens: PlaneHandle["tokens"];
  readonly port: number;
  readonly certificate: string;
  readonly auditLog: string;
  private agent?: https.Agent;
  private readonly programs: Programs;

  /** Takes charge of a control plane, which then ends with this process unless it is handed over. */
  constructor(handle: PlaneHandle) {
    const programs = ensureControlPlane();
    if (!programs)
      throw new Error("etcd and the Kubernetes servers are missing. Install micromamba, or set KUBEBUILDER_ASSETS.");
    this.programs = programs;
    this.handle = handle;
    this.tokens = handle.tokens;
    this.port = handle.port;
    this.certificate = this.file("tls/apiserver.crt");
    this.auditLog = this.file("audit.log");
    process.once("exit", this.stop);
  }

  /** `flags` are for the API server. */
  static async start({ audited = true, modestController = false, flags = {} } = {}): Promise<ControlPlane> {
    const tokens = Object.fromEntries(Object.keys(USERS).map((user) => [user, randomBytes(16).toString("hex")]));
    const plane = new ControlPlane({
      folder: mkdtempSync(path.join(tmpdir(), "rolegraph-control-plane-")),
      tokens: tokens as PlaneHandle["tokens"],
      port: await freePort(),
      etcdUrl: `http://127.0.0.1:${await freePort()}`,
      pids: {},
      audited,
      modestController,
    });
    const peer = `http://127.0.0.1:${await freePort()}`;

    const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" });
    plane.write("accounts.key", key.toString());
    plane.write(
      "users.csv",
      Object.entries(USERS)
        .map(([user, group]) => `${plane.tokens[user as UserName]},${user},${user},${group}\n`)
        .join(""),
    );
    const reviews = { group: "authorization.k8s.io", resources: ["subjectaccessreviews"] };
    const quiet = [
      { level: "None", users: ["system:apiserver"] },
      { level: "None", users: ["admin"], resources: [reviews] },
    ];
    plane.write(
      "audit.json",
      JSON.stringify({ apiVersion: "audit.k8s.io/v1", kind: "Policy", rules: [...quiet, { level: "Metadata" }] }),
    );
    plane.launch("etcd", {
      "data-dir": "data",
      "unsafe-no-fsync": true,
      "listen-client-urls": plane.handle.etcdUrl,
      "advertise-client-urls": plane.handle.etcdUrl,
      "listen-peer-urls": peer,
    });
    await plane.startApiServer(flags);
    return plane;
  }

  get server(): string {
    return `https://127.0.0.1:${this.port}`;
  }

  async startApiServer(flags: Record<string, string> = {}): Promise<void> {
    const child = this.launch("kube-apiserver", {
      "etcd-servers": this.handle.etcdUrl,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": this.port,
      "cert-dir": "tls",
      "endpoint-reconciler-type": "none",
      "service-cluster-ip-range": "10.96.0.0/24",
      "authorization-mode": "RBAC",
      "token-auth-file": "users.csv",
      "service-account-issuer": "https://rolegraph.test",
      "service-account-key-file": "accounts.key",
      "service-account-signing-key-file": "accounts.key",
      ...(this.handle.audited ? { "audit-policy-file": "audit.json", "audit-log-path": this.auditLog } : {}),
      "enable-priority-and-fairness": false,
      ...flags,
    });
    await until("the API server is ready", async () => {
      if (child.exitCode !== null) throw new Error(readFileSync(this.file("kube-apiserver.log"), "utf8").slice(-3000));
      if (!existsSync(this.certificate)) return false;
      this.agent = undefined;
      return (await this.request("GET", "/readyz").catch(() => undefined))?.status === 200;
    });
  }

  async killApiServer(): Promise<void> {
    this.end("kube-apiserver");
    await until("the API server's port is closed", () =>
      this.request("GET", "/livez").then(
        () => false,
        (error: NodeJS.ErrnoException) => error.code === "ECONNREFUSED",
      ),
    );
  }

  end(program: keyof Programs): void {
    kill(this.handle.pids[program]);
    delete this.handle.pids[program];
  }

  /** Starts the aggregation controller if need be, and waits until it has nothing left to do. */
  async settle(): Promise<void> {
    if (!this.handle.pids["kube-controller-manager"]) {
      this.launch("kube-controller-manager", {
        kubeconfig: this.kubeconfig("admin"),
        controllers: "clusterrole-aggregation-controller",
        "leader-elect": false,
        "secure-port": 0,
        "kube-api-qps": 1000,
        "kube-api-burst": 1000,
      });
    }
    await this.passMarker();
    let [last, since] = ["", 0];
    await until(
      "aggregation has settled",
      async () => {
        const { body } = await this.request("GET", "/apis/rbac.authorization.k8s.io/v1/clusterroles");
        const roles = body.items as { metadata: { name: string }; rules: object[] | null }[];
        // The controller writes by server-side apply, so one that lags creates the deleted marker again.
        const hasMarker = roles.some(({ metadata }) => metadata.name === MARKER);
        if (hasMarker) await this.request("DELETE", `/apis/rbac.authorization.k8s.io/v1/clusterroles/${MARKER}`);
        // Members of a cycle reorder their rules for ever.
        const state = JSON.stringify(roles.map(({ rules }) => rules?.map((rule) => JSON.stringify(rule)).sort()));
        if (hasMarker || state !== last || !roles.some(({ metadata, rules }) => metadata.name === "admin" && rules))
          [last, since] = [state, Date.now()];
        // Listing all ClusterRoles is costly, and each look in between would tell nothing more.
        const isQuiet = Date.now() - since > QUIET_MS;
        if (!isQuiet) await sleep(QUIET_MS / 2 - 50);
        return isQuiet;
      },
      300,
    );
  }

  /** The controller takes roles in turn, so once it has filled a new one it has seen all that came before. */
  private async passMarker(): Promise<void> {
    const [head, labels] = [{ apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole" }, { marker: "settle" }];
    const feeder = {
      ...head,
      metadata: { name: "settle-feeder", labels },
      rules: [{ nonResourceURLs: ["/settle"], verbs: ["get"] }],
    };
    const marker = {
      ...head,
      metadata: { name: MARKER },
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: labels }] },
    };
    await this.put([feeder, marker]);
    await until(
      "the controller has caught up",
      async () => Boolean((await this.request("GET", pathOf(marker, true))).body.rules),
      300,
    );
    for (const each of [marker, feeder]) await this.request("DELETE", pathOf(each, true));
  }

  request(method: string, url: string, body?: object, headers: Record<string, string | string[]> = {}): Promise<Reply> {
    const all = { authorization: `Bearer ${this.tokens.admin}`, "content-type": "application/json", ...headers };
    // Idle connections are dropped before the API server drops them, or a request could pick one that is closing.
    this.agent ??= new https.Agent({ keepAlive: true, timeout: 30_000, ca: readFileSync(this.certificate) });
    return new Promise((resolve, reject) => {
      const request = https.request(this.server + url, { method, agent: this.agent, headers: all }, (response) => {
        text(response).then((reply) => {
          resolve({
            status: response.statusCode ?? 0,
            body: (reply.startsWith("{") ? JSON.parse(reply) : {}) as Reply["body"],
          });
        }, reject);
      });
      request.on("error", reject).end(body && JSON.stringify(body));
    });
  }

  /** Creates or replaces the objects, after their namespaces. A refusal throws. */
  async put(objects: readonly Manifest[]): Promise<void> {
    const namespaces = new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []));
    await inParallel([...namespaces], (name) => this.request("POST", "/api/v1/namespaces", { metadata: { name } }));
    await inParallel(objects, async (object) => {
      let reply = await this.request("POST", pathOf(object), object);
      if (reply.status === 409) reply = await this.request("PUT", pathOf(object, true), object);
      if (reply.status >= 300) throw new Error(String(reply.body.message));
    });
  }

  /** The API server's verdict on a SubjectAccessReview's spec. */
  async allows(spec: object): Promise<boolean> {
    const { status, body } = await this.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec });
    if (status !== 201) throw new Error(String(body.message));
    return (body.status as { allowed: boolean }).allowed;
  }

  kubectl(args: readonly string[], input?: string): SpawnSyncReturns<string> {
    const options = [`--kubeconfig=${this.kubeconfig("admin")}`, `--cache-dir=${this.file("cache")}`];
    return spawnSync(this.programs.kubectl, [...options, ...args], { input, encoding: "utf8", maxBuffer: 1 << 30 });
  }

  /** Writes a kubeconfig with one context and returns its path. */
  kubeconfig(user: UserName, context = "test", namespace?: string): string {
    const config = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": context,
      contexts: [{ name: context, context: { cluster: context, user, namespace } }],
      clusters: [{ name: context, cluster: { server: this.server, "certificate-authority": this.certificate } }],
      users: [{ name: user, user: { token: this.tokens[user] } }],
    };
    return this.write(`${user}-${context}.kubeconfig`, JSON.stringify(config));
  }

  file(name: string): string {
    return path.join(this.handle.folder, name);
  }

  write(name: string, content: string): string {
    writeFileSync(this.file(name), content);
    return this.file(name);
  }

  /** Leaves the programs running, for whoever gets the handle. */
  handOver(): PlaneHandle {
    process.off("exit", this.stop);
    this.agent?.destroy();
    return this.handle;
  }

  readonly stop = (): void => {
    const { pids, folder } = this.handOver();
    for (const program of Object.keys(pids)) this.end(program as keyof Programs);
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  };

  private launch(program: keyof Programs, flags: Record<string, string | number | boolean>): ChildProcess {
    const log = openSync(this.file(`${program}.log`), "a");
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${String(value)}`);
    // These processes are short-lived and small, and would spend much of their time collecting garbage and looking for work.
    const env = this.handle.audited ? { ...process.env, GOGC: "400", GOMAXPROCS: "1" } : process.env;
    const child = spawn(this.programs[program], args, { cwd: this.handle.folder, env, stdio: ["ignore", log, log] });
    if (child.pid && this.handle.modestController && program === "kube-controller-manager")
      setPriority(child.pid, constants.priority.PRIORITY_LOW);
    this.handle.pids[program] = child.pid;
    // The number of a process that has ended may be given to another.
    child.once("exit", () => this.handle.pids[program] === child.pid && delete this.handle.pids[program]);
    return child;
  }
}
