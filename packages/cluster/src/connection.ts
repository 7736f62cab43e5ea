import { validateHeaderValue, type Agent, type OutgoingHttpHeaders } from "node:http";
import { dig, isRecord } from "@rolegraph/manifests";
import { ClusterError, codeOf } from "./errors.ts";
import { runPlugin, type Credential } from "./exec-plugin.ts";
import { readNamedFile, serverOf, type Context, type ConfigEntry } from "./kubeconfig.ts";
import { proxyFromEnvironment } from "./proxy.ts";
import { retire, transportTo, type Transport } from "./transport.ts";

/** Token files and certificates are rotated on disk, so they are read again this often. */
const REREAD_MS = 60_000;
/** Every watch retries by itself, and a plugin may open a browser each time that it runs. */
const FAILURE_KEPT_MS = 10_000;

/** Shared by the clients of one context, so that one command asks for a sign-in once. */
const pluginCredentials = new WeakMap<Context, Credential>();

/** The TLS settings, proxy and credentials for one context, renewed when they run out. */
export class Connection {
  readonly server: URL;
  readonly proxy: string | undefined;
  private readonly isOidc: boolean;
  private agent?: Agent;
  private current?: Promise<Transport>;
  private validUntil = 0;

  constructor(
    private readonly context: Context,
    private readonly env: NodeJS.ProcessEnv,
    private readonly signal?: AbortSignal,
  ) {
    this.server = serverOf(context);
    this.proxy = context.cluster.text("proxy-url") ?? proxyFromEnvironment(this.server, env);
    this.isOidc = context.user.text("auth-provider", "name") === "oidc";
    signal?.addEventListener("abort", () => retire(this.agent));
  }

  /** Requests that start together share one run of a plugin. */
  options(): Promise<Transport> {
    if (this.current && Date.now() < this.validUntil) return this.current;
    this.validUntil = Infinity;
    this.current = this.build().catch((error: unknown) => {
      this.validUntil = Date.now() + FAILURE_KEPT_MS;
      if (error instanceof ClusterError) throw error;
      throw new ClusterError(
        `The credentials of the context "${this.context.name}" could not be used (${codeOf(error)}).`,
        "Check its token, client certificate, key and proxy-url. kubectl version should fail in the same way.",
      );
    });
    return this.current;
  }

  /** Credentials follow a redirect only to the same host, or to one that the kubeconfig's own authority vouches for. */
  mayFollow(target: URL): boolean {
    const { cluster } = this.context;
    const isVouchedFor =
      target.protocol === "https:" &&
      cluster.bytes("certificate-authority") !== undefined &&
      cluster.fields["insecure-skip-tls-verify"] !== true;
    return target.protocol === this.server.protocol && (target.hostname === this.server.hostname || isVouchedFor);
  }

  /** Drops cached request options that the API server has refused. */
  refuse(refused: Promise<Transport>): void {
    if (refused !== this.current) return;
    this.validUntil = 0;
    pluginCredentials.delete(this.context);
  }

  private async credential(): Promise<Credential> {
    const { user } = this.context;
    const token = tokenOf(user);
    const fixed = {
      token,
      certificate: user.bytes("client-certificate"),
      key: user.bytes("client-key"),
      expires: Infinity,
    };
    if (this.isOidc) {
      // Few kubeconfigs need its libraries, which take long to load.
      const { OidcTokens } = await import("./oidc.ts");
      return { ...fixed, ...(await OidcTokens.of(user).credential(this.env)) };
    }
    if (!user.fields.exec || token !== undefined || fixed.certificate) return fixed;
    const known = pluginCredentials.get(this.context);
    const credential =
      known && known.expires > Date.now() ? known : await runPlugin(this.context, this.env, this.signal);
    pluginCredentials.set(this.context, credential);
    return credential;
  }

  private async build(): Promise<Transport> {
    const { cluster, user } = this.context;
    const secure = this.server.protocol === "https:";
    // As with kubectl, no credential is sent over plain HTTP.
    const credential = secure ? await this.credential() : { expires: Infinity };
    validateHeaderValue("authorization", credential.token ?? "");
    const secrets = {
      token: credential.token,
      certData: credential.certificate?.toString("base64"),
      keyData: credential.key?.toString("base64"),
      username: user.text("username"),
      password: user.text("password") ?? "",
      authProvider: this.isOidc ? undefined : user.fields["auth-provider"],
    };
    const options = await transportTo(
      {
        server: this.server.origin,
        caData: cluster.bytes("certificate-authority")?.toString("base64"),
        skipTLSVerify: !secure || cluster.fields["insecure-skip-tls-verify"] === true,
        tlsServerName: cluster.text("tls-server-name"),
        proxyUrl: this.proxy,
      },
      this.env,
      secure ? secrets : {},
    );
    retire(this.agent);
    // The library's agents open a new connection for each page of a list.
    this.agent = options.agent && Object.assign(options.agent, { keepAlive: true });
    this.validUntil = Math.min(credential.expires, Date.now() + REREAD_MS);
    return { ...options, headers: { ...options.headers, ...impersonationOf(user) } };
  }
}

/** A token file comes first, and a token beside it stands in while the file is missing or empty. */
function tokenOf(user: ConfigEntry): string | undefined {
  const [file, token] = [user.path("tokenFile"), user.text("token")];
  try {
    return (file !== undefined && readNamedFile(file).toString().trim()) || token;
  } catch (error) {
    if (token === undefined) throw error;
    return token;
  }
}

function impersonationOf(user: ConfigEntry): OutgoingHttpHeaders {
  const extra = dig(user.fields, "as-user-extra");
  const headers: [string, string | string[] | undefined][] = [
    ["impersonate-user", user.text("as")],
    ["impersonate-uid", user.text("as-uid")],
    ["impersonate-group", user.list("as-groups").map(String)],
    ...Object.keys(isRecord(extra) ? extra : {}).map((key): [string, string[]] => [
      `impersonate-extra-${encodeURIComponent(key)}`,
      user.list("as-user-extra", key).map(String),
    ]),
  ];
  return Object.fromEntries(headers.filter(([, value]) => value?.length));
}
