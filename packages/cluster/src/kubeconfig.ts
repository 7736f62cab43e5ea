/** Finds and merges kubeconfig files as kubectl does. The client library differs: see docs/reference/clusters.md. */
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { textAt, decodeText, dig, isRecord } from "@rolegraph/manifests";
import { CORE_SCHEMA, loadAll, mergeTag, YAMLException } from "js-yaml";
import { ClusterError, codeOf } from "./errors.ts";

const ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount";

/** A cluster or user of a kubeconfig, with the file that its relative paths start from. */
export class ConfigEntry {
  readonly fields: Readonly<Record<string, unknown>>;

  constructor(
    fields: unknown,
    readonly file: string,
    readonly name?: string,
  ) {
    this.fields = isRecord(fields) ? fields : {};
  }

  text(...keys: readonly string[]): string | undefined {
    return textAt(this.fields, ...keys);
  }

  path(...keys: readonly string[]): string | undefined {
    const given = this.text(...keys);
    return given && path.resolve(path.dirname(this.file), given);
  }

  list(...keys: readonly string[]): readonly unknown[] {
    const value = dig(this.fields, ...keys);
    return Array.isArray(value) ? value : [];
  }

  /** Bytes that are given either inline, as `KEY-data`, or as a file under `KEY`. */
  bytes(...keys: readonly string[]): Buffer | undefined {
    const inline = this.text(...keys.slice(0, -1), `${keys.at(-1) ?? ""}-data`);
    const file = this.path(...keys);
    return inline ? Buffer.from(inline, "base64") : file === undefined ? undefined : readNamedFile(file);
  }
}

export function readNamedFile(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new ClusterError(`Cannot read ${file} (${codeOf(error)}).`, "Check that path, and your access to it.");
  }
}

export interface Context {
  readonly name: string;
  readonly namespace: string;
  readonly cluster: ConfigEntry;
  readonly user: ConfigEntry;
}

export interface Kubeconfig {
  readonly current: string | undefined;
  readonly contexts: readonly Context[];
}

/** No contexts means that no cluster is configured. */
export function loadKubeconfig(explicit: string | undefined, env: NodeJS.ProcessEnv = process.env): Kubeconfig {
  const listed = env.KUBECONFIG
    ? env.KUBECONFIG.split(path.delimiter)
    : [path.join(env.HOME ?? homedir(), ".kube", "config")];
  const files = explicit === undefined ? listed.filter((file) => file !== "" && existsSync(file)) : [explicit];
  const sections = {
    cluster: new Map<string, ConfigEntry>(),
    user: new Map<string, ConfigEntry>(),
    context: new Map<string, ConfigEntry>(),
  };
  let current: string | undefined;

  for (const file of files.map((each) => path.resolve(each))) {
    const config = new ConfigEntry(parse(file), file);
    current ??= config.text("current-context");
    for (const [section, entries] of Object.entries(sections)) {
      for (const item of config.list(`${section}s`)) {
        const name = dig(item, "name");
        if (typeof name === "string" && !entries.has(name))
          entries.set(name, new ConfigEntry(dig(item, section), file, name));
      }
    }
  }
  const contexts = [...sections.context].map(([name, context]) => ({
    name,
    namespace: context.text("namespace") ?? "default",
    cluster: sections.cluster.get(context.text("cluster") ?? "") ?? new ConfigEntry({}, context.file),
    user: sections.user.get(context.text("user") ?? "") ?? new ConfigEntry({}, context.file),
  }));
  return contexts.length === 0 && explicit === undefined ? inCluster(env) : { current, contexts };
}

/** Reads a user's entry from the kubeconfig file again. */
export function rereadUser({ file, name }: ConfigEntry): ConfigEntry {
  const item = new ConfigEntry(parse(file), file).list("users").find((each) => dig(each, "name") === name);
  return new ConfigEntry(dig(item, "user"), file, name);
}

function parse(file: string): unknown {
  const text = decodeText(readNamedFile(file));
  try {
    return loadAll(text, { json: true, schema: CORE_SCHEMA.withTags(mergeTag) })[0];
  } catch (error) {
    // The parser's own message quotes the file, which holds credentials.
    const line = error instanceof YAMLException && error.mark ? `:${error.mark.line + 1}` : "";
    throw new ClusterError(
      `The kubeconfig ${file}${line} is not valid YAML.`,
      "Mend that line; kubectl config view shows the same fault.",
    );
  }
}

/** A pod's own account. */
export function inCluster(env: NodeJS.ProcessEnv, folder = ACCOUNT_FOLDER): Kubeconfig {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const token = path.join(folder, "token");
  if (!host || !port || !existsSync(token)) return { current: undefined, contexts: [] };
  const namespaceFile = path.join(folder, "namespace");
  const context = {
    name: "in-cluster",
    namespace: existsSync(namespaceFile) ? readFileSync(namespaceFile, "utf8").trim() : "default",
    cluster: new ConfigEntry(
      { server: `https://${host.includes(":") ? `[${host}]` : host}:${port}`, "certificate-authority": "ca.crt" },
      token,
    ),
    user: new ConfigEntry({ tokenFile: token }, token),
  };
  return { current: context.name, contexts: [context] };
}

export function selectContext(
  { current, contexts }: Kubeconfig,
  wanted: string | undefined,
  otherwise = "or read manifests with -f PATH, or try --demo",
): Context {
  if (contexts.length === 0)
    throw new ClusterError("No cluster is configured.", `Set KUBECONFIG or pass --kubeconfig; ${otherwise}.`);
  const name = wanted ?? current;
  const context = contexts.find((each) => each.name === name);
  if (context) return context;
  const message =
    name === undefined ? "The kubeconfig has no current context." : `The kubeconfig has no context "${name}".`;
  throw new ClusterError(message, `Pass --context with one of: ${contexts.map((each) => each.name).join(", ")}`);
}

export function serverOf({ name, cluster, user }: Context): URL {
  const given = cluster.text("server") ?? "";
  // A bare address is kubectl proxy's, unless something asks for TLS or could not be sent without it.
  const isSecure =
    Object.keys(user.fields).length > 0 || Object.keys(cluster.fields).some((key) => /^certificate-|tls/.test(key));
  const address = given.includes("://") ? given : `${isSecure ? "https" : "http"}://${given}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new ClusterError(
    `The context "${name}" names no cluster with a valid server address.`,
    `Mend it in ${cluster.file}.`,
  );
}

/** The same for everyone who has this cluster in a kubeconfig, under whatever name. Undefined for a broken context. */
export function fingerprintOf(context: Context): string | undefined {
  try {
    const { origin, pathname } = serverOf(context);
    const authority = context.cluster.bytes("certificate-authority")?.toString().replace(/\s/g, "") ?? "";
    return createHash("sha256")
      .update(`${origin}${pathname.replace(/\/$/, "")}\n${authority}`)
      .digest("hex")
      .slice(0, 16);
  } catch (error) {
    if (error instanceof ClusterError) return undefined;
    throw error;
  }
}
