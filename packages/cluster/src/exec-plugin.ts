import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { isatty } from "node:tty";
import { dig } from "@rolegraph/manifests";
import { ClusterError, codeOf } from "./errors.ts";
import { ConfigEntry, type Context } from "./kubeconfig.ts";

/** Long enough for a sign-in in the browser. */
const PLUGIN_TIMEOUT_MS = 180_000;

export interface Credential {
  readonly token?: string;
  readonly certificate?: Buffer;
  readonly key?: Buffer;
  /** In milliseconds since the epoch. */
  readonly expires: number;
}

/** Runs a kubeconfig's credential plugin. As with kubectl, what it tells the user goes to the terminal. */
export async function runPlugin(
  { user, cluster }: Context,
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<Credential> {
  const given = user.text("exec", "command") ?? "";
  const command = /[\\/]/.test(given) ? (user.path("exec", "command") ?? given) : given;
  const clusterInfo = {
    server: cluster.text("server"),
    "tls-server-name": cluster.text("tls-server-name"),
    "insecure-skip-tls-verify": cluster.fields["insecure-skip-tls-verify"],
    "certificate-authority-data": cluster.bytes("certificate-authority")?.toString("base64"),
    "proxy-url": cluster.text("proxy-url"),
    config: dig(
      cluster.list("extensions").find((each) => dig(each, "name") === "client.authentication.k8s.io/exec"),
      "extension",
    ),
  };
  const mode = user.text("exec", "interactiveMode");
  const interactive = mode !== "Never" && isatty(0);
  const info = {
    kind: "ExecCredential",
    apiVersion: user.text("exec", "apiVersion"),
    spec: {
      interactive,
      cluster: dig(user.fields, "exec", "provideClusterInfo") === true ? clusterInfo : undefined,
    },
  };
  const added = user
    .list("exec", "env")
    .map((each) => [String(dig(each, "name")), String(dig(each, "value"))] as const);
  const failure = (what: string, hint?: string): ClusterError =>
    new ClusterError(
      `The credential plugin ${given} ${what}.`,
      hint ?? "The plugin's own message is in the terminal. Sign in again, then retry.",
    );

  if (mode === "Always" && !interactive)
    throw failure("needs a terminal", "Run Rolegraph from one, with nothing piped in.");

  let output: string;
  try {
    const child = spawn(command, user.list("exec", "args").map(String), {
      env: { ...env, ...Object.fromEntries(added), KUBERNETES_EXEC_INFO: JSON.stringify(info) },
      stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
      signal,
    });
    const timer = setTimeout(() => child.kill(), PLUGIN_TIMEOUT_MS).unref();
    const ended = new Promise<number | null>((resolve, reject) => child.once("error", reject).once("close", resolve));
    const [status, printed] = await Promise.all([ended, text(child.stdout)]).finally(() => clearTimeout(timer));
    if (status !== 0) throw failure(status === null ? "did not finish" : `failed with status ${status}`);
    output = printed;
  } catch (error) {
    if (error instanceof ClusterError) throw error;
    throw failure(
      `could not be started (${codeOf(error)})`,
      user.text("exec", "installHint") ?? "Install it, or mend its path in the kubeconfig.",
    );
  }

  const status = new ConfigEntry(dig(parseQuietly(output), "status"), user.file);
  const [token, certificate, key] = [
    status.text("token"),
    status.text("clientCertificateData"),
    status.text("clientKeyData"),
  ];
  if (!token && !(certificate && key)) throw failure("printed no credential");
  return {
    token,
    certificate: certificate ? Buffer.from(certificate) : undefined,
    key: key ? Buffer.from(key) : undefined,
    expires: Date.parse(status.text("expirationTimestamp") ?? "") || Infinity,
  };
}

/** A parser's message would quote the text, which may be a credential. */
export function parseQuietly(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
