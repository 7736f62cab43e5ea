import type { OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import type { User } from "@kubernetes/client-node";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { ClusterError } from "./errors.ts";
import { runPlugin, type Credential } from "./exec-plugin.ts";
import { readNamedFile, serverOf, type Context } from "./kubeconfig.ts";
import { OidcTokens } from "./oidc.ts";
import { proxyFromEnvironment } from "./proxy.ts";

/** Token files and certificates are rotated on disk, so they are read again this often. */
const REREAD_MS = 60_000;

export type ConnectionOptions = Omit<RequestOptions, "headers"> & { headers?: OutgoingHttpHeaders };

/** The TLS settings, proxy and credentials for one context, renewed when they run out. */
export class Connection {
  readonly server: URL;
  private readonly context: Context;
  private readonly env: NodeJS.ProcessEnv;
  private readonly oidc: OidcTokens | undefined;
  private pluginCredential?: Credential;
  private current?: Promise<ConnectionOptions>;
  private validUntil = 0;

  constructor(context: Context, env: NodeJS.ProcessEnv) {
    this.server = serverOf(context);
    this.context = context;
    this.env = env;
    this.oidc = context.user.text("auth-provider", "name") === "oidc" ? new OidcTokens(context.user) : undefined;
  }

  /** Requests that start together share one run of a plugin. */
  options(): Promise<ConnectionOptions> {
    if (this.current && Date.now() < this.validUntil) return this.current;
    this.validUntil = Infinity;
    this.current = this.build().catch((error: unknown) => {
      this.validUntil = 0;
      if (error instanceof ClusterError) throw error;
      throw new ClusterError(
        `The credentials of the context "${this.context.name}" could not be used.`,
        "Check that kubectl works with it.",
      );
    });
    return this.current;
  }

  /** Call it when the API server has refused these options. */
  refuse(refused: Promise<ConnectionOptions>): void {
    if (refused !== this.current) return;
    this.validUntil = 0;
    this.pluginCredential = undefined;
  }

  private async credential(): Promise<Credential> {
    const { user } = this.context;
    const tokenFile = user.path("tokenFile");
    const token = tokenFile === undefined ? user.text("token") : readNamedFile(tokenFile).toString().trim();
    const fixed = {
      token,
      certificate: user.bytes("client-certificate"),
      key: user.bytes("client-key"),
      expires: Infinity,
    };
    if (this.oidc) return { ...fixed, ...(await this.oidc.credential()) };
    if (!user.fields.exec || token !== undefined || fixed.certificate) return fixed;
    if (!this.pluginCredential || this.pluginCredential.expires <= Date.now())
      this.pluginCredential = await runPlugin(this.context);
    return this.pluginCredential;
  }

  private async build(): Promise<ConnectionOptions> {
    const { cluster, user } = this.context;
    const secure = this.server.protocol === "https:";
    // Like kubectl, it sends no credential over plain HTTP.
    const credential = secure ? await this.credential() : { expires: Infinity };
    const secrets: Omit<User, "name"> = {
      token: credential.token,
      certData: credential.certificate?.toString("base64"),
      keyData: credential.key?.toString("base64"),
      username: user.text("username"),
      password: user.text("password"),
      authProvider: this.oidc ? undefined : user.fields["auth-provider"],
    };
    const config = new KubeConfig();
    config.loadFromClusterAndUser(
      {
        name: "cluster",
        server: this.server.origin,
        caData: cluster.bytes("certificate-authority")?.toString("base64"),
        skipTLSVerify: !secure || cluster.fields["insecure-skip-tls-verify"] === true,
        tlsServerName: cluster.text("tls-server-name"),
        proxyUrl: cluster.text("proxy-url") ?? proxyFromEnvironment(this.server, this.env),
      },
      { name: "user", ...(secure ? secrets : {}) },
    );
    const options: ConnectionOptions = {};
    await config.applyToHTTPSOptions(options);
    // The library's agents open a new connection for each page of a list.
    Object.assign(options.agent ?? {}, { keepAlive: true });
    const impersonation = {
      "impersonate-user": user.text("as"),
      "impersonate-uid": user.text("as-uid"),
      "impersonate-group": user.list("as-groups").map(String),
    };
    const headers = Object.fromEntries(Object.entries(impersonation).filter(([, value]) => value?.length));
    this.validUntil = Math.min(credential.expires, Date.now() + REREAD_MS);
    return { ...options, headers: { ...options.headers, ...headers } };
  }
}
