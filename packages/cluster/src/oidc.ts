import { Agent as HttpsAgent } from "node:https";
import { updateFile } from "@rolegraph/inputs/write-file";
import { dig } from "@rolegraph/manifests";
import fetch from "node-fetch";
import * as oidc from "openid-client";
import { ClusterError } from "./errors.ts";
import { type Credential, parseQuietly } from "./exec-plugin.ts";
import { ConfigEntry, rereadUser } from "./kubeconfig.ts";
import { proxyFromEnvironment } from "./proxy.ts";
import { transportTo } from "./transport.ts";

const EARLY_MS = 10_000;
const SAVE_AGAIN_MS = 60_000;
const TIMEOUT_SECONDS = 20;

function expiryOf(idToken: string): number {
  const claims = parseQuietly(Buffer.from(idToken.split(".")[1] ?? "", "base64url").toString());
  return Number(dig(claims, "exp")) * 1000 - EARLY_MS || 0;
}

interface Tokens {
  readonly id: string;
  readonly refresh: string;
}

function tokensOf(user: ConfigEntry): Tokens {
  const read = (key: string): string => user.text("auth-provider", "config", key) ?? "";
  return { id: read("id-token"), refresh: read("refresh-token") };
}

/** The `oidc` auth provider of a kubeconfig's user. */
export class OidcTokens {
  private static readonly shared = new WeakMap<ConfigEntry, OidcTokens>();
  private readonly config: ConfigEntry;
  private tokens: Tokens;
  /** What the file held when it was last read or written. */
  private stored: Tokens;
  private renewing?: Promise<void>;
  /** While the file holds a void refresh token: when to try again to save the new one. */
  private nextSave = Infinity;

  private constructor(private readonly user: ConfigEntry) {
    this.config = new ConfigEntry(dig(user.fields, "auth-provider", "config"), user.file);
    this.tokens = this.stored = tokensOf(user);
  }

  /** One for each user, however many clients it has, since a refresh token may be good for one use only. */
  static of(user: ConfigEntry): OidcTokens {
    const tokens = OidcTokens.shared.get(user) ?? new OidcTokens(user);
    OidcTokens.shared.set(user, tokens);
    return tokens;
  }

  async credential(env: NodeJS.ProcessEnv): Promise<Credential> {
    if (this.nextSave <= Date.now()) await this.save();
    if (this.expired()) this.reread();
    if (this.expired()) await (this.renewing ??= this.refresh(env).finally(() => (this.renewing = undefined)));
    return { token: this.tokens.id, expires: expiryOf(this.tokens.id) };
  }

  private expired(): boolean {
    return expiryOf(this.tokens.id) <= Date.now();
  }

  /** kubectl may have renewed the tokens meanwhile, or the user signed in again. */
  private reread(): void {
    try {
      const found = tokensOf(rereadUser(this.user));
      if (found.id !== this.stored.id || found.refresh !== this.stored.refresh) this.tokens = this.stored = found;
    } catch {
      // The tokens in hand may still do.
    }
  }

  private async refresh(env: NodeJS.ProcessEnv): Promise<void> {
    const issuer = this.config.text("idp-issuer-url")?.replace(/\/$/, "");
    const failure = new ClusterError(
      "The OIDC token has expired and could not be renewed.",
      "Sign in to the cluster again.",
    );
    if (!issuer || this.tokens.refresh === "") throw failure;
    const answer = await this.exchange(issuer, env).catch(() => undefined);
    const { id_token: id, refresh_token: refresh = this.tokens.refresh } = answer ?? {};
    const rotated = refresh !== this.tokens.refresh;
    this.tokens = { id: id ?? this.tokens.id, refresh };
    if (rotated) await this.save();
    if (!id) throw failure;
  }

  /** Like kubectl, offers a client's secret in a header first and then in the form: providers take one or the other. */
  private async exchange(issuer: string, env: NodeJS.ProcessEnv): Promise<oidc.TokenEndpointResponse> {
    const [client = "", secret] = [this.config.text("client-id"), this.config.text("client-secret")];
    const refreshWith = async (auth: oidc.ClientAuth): Promise<oidc.TokenEndpointResponse> => {
      const provider = await oidc.discovery(new URL(`${issuer}/.well-known/openid-configuration`), client, {}, auth, {
        timeout: TIMEOUT_SECONDS,
        execute: issuer.startsWith("http:") ? [oidc.allowInsecureRequests] : [],
        [oidc.customFetch]: (url, options) => this.fetch(new URL(url), options, env),
      });
      return oidc.refreshTokenGrant(provider, this.tokens.refresh);
    };
    if (!secret) return refreshWith(oidc.None());
    return refreshWith(oidc.ClientSecretBasic(secret)).catch(() => refreshWith(oidc.ClientSecretPost(secret)));
  }

  /** A provider that rotates refresh tokens has now voided the one in the file, which would sign kubectl out. */
  private async save(): Promise<void> {
    const { stored, tokens } = this;
    const isFirstTry = this.nextSave === Infinity;
    this.nextSave = Infinity;
    try {
      let isReplaced = false;
      await updateFile(this.user.file, (content) => {
        // Tokens are ASCII, and Latin-1 gives every other byte back as it was.
        const before = content?.toString("latin1");
        if (!before?.includes(stored.refresh)) return undefined;
        let updated = before.replaceAll(stored.refresh, () => tokens.refresh);
        if (stored.id !== "") updated = updated.replaceAll(stored.id, () => tokens.id);
        isReplaced = true;
        return Buffer.from(updated, "latin1");
      });
      if (isReplaced) this.stored = { id: stored.id && tokens.id, refresh: tokens.refresh };
    } catch (error) {
      // The cluster can still be read, for as long as this process keeps the new tokens.
      this.nextSave = Date.now() + SAVE_AGAIN_MS;
      if (isFirstTry)
        process.emitWarning(
          `${(error as Error).message} The kubeconfig is as it was, without the renewed OIDC token, so you may have to sign in again.`,
        );
    }
  }

  /** Trusts the kubeconfig's certificate authority, and goes through the proxy that kubectl would take. */
  private async fetch(url: URL, options: oidc.CustomFetchOptions, env: NodeJS.ProcessEnv): Promise<Response> {
    const { agent, secureContext } = await transportTo(
      {
        server: url.origin,
        caData: this.config.bytes("idp-certificate-authority")?.toString("base64"),
        skipTLSVerify: url.protocol === "http:",
        proxyUrl: proxyFromEnvironment(url, env),
      },
      env,
    );
    // node-fetch passes on no TLS option but the agent's own.
    if (agent instanceof HttpsAgent) agent.options.secureContext = secureContext;
    const response = await fetch(url, { ...options, body: options.body as URLSearchParams | undefined, agent });
    return new Response(await response.text(), { status: response.status, headers: [...response.headers] });
  }
}
