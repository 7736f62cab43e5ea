import { readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { dig } from "@rolegraph/manifests";
import { ClusterError } from "./errors.ts";
import { parseQuietly, type Credential } from "./exec-plugin.ts";
import { Entry } from "./kubeconfig.ts";

const EARLY_MS = 10_000;

function expiryOf(idToken: string): number {
  const claims = parseQuietly(Buffer.from(idToken.split(".")[1] ?? "", "base64url").toString());
  return Number(dig(claims, "exp")) * 1000 - EARLY_MS || 0;
}

/** The `oidc` auth provider of a kubeconfig's user. */
export class OidcTokens {
  private readonly config: Entry;
  private idToken: string;
  private refreshToken: string;

  constructor(user: Entry) {
    this.config = new Entry(dig(user.fields, "auth-provider", "config"), user.file);
    this.idToken = this.config.text("id-token") ?? "";
    this.refreshToken = this.config.text("refresh-token") ?? "";
  }

  async credential(): Promise<Credential> {
    if (expiryOf(this.idToken) <= Date.now()) await this.refresh();
    return { token: this.idToken, expires: expiryOf(this.idToken) };
  }

  private async refresh(): Promise<void> {
    const issuer = this.config.text("idp-issuer-url")?.replace(/\/$/, "");
    const failure = new ClusterError(
      "The OIDC token has expired and could not be renewed.",
      "Sign in to the cluster again.",
    );
    if (!issuer || this.refreshToken === "") throw failure;
    const form = new URLSearchParams({
      grant_type: "refresh_token",
      refresh_token: this.refreshToken,
      client_id: this.config.text("client-id") ?? "",
    });
    const secret = this.config.text("client-secret");
    if (secret) form.set("client_secret", secret);

    let tokens: Entry;
    try {
      const provider = await this.call(`${issuer}/.well-known/openid-configuration`);
      tokens = await this.call(provider.text("token_endpoint") ?? "", form);
    } catch {
      throw failure;
    }
    const idToken = tokens.text("id_token");
    if (!idToken) throw failure;
    const refreshToken = tokens.text("refresh_token") ?? this.refreshToken;
    if (refreshToken !== this.refreshToken) this.save(idToken, refreshToken);
    [this.idToken, this.refreshToken] = [idToken, refreshToken];
  }

  /** A provider that rotates refresh tokens has now voided the one in the file, which would sign kubectl out. */
  private save(idToken: string, refreshToken: string): void {
    try {
      const file = realpathSync(this.config.file);
      let updated = readFileSync(file, "utf8").replaceAll(this.refreshToken, () => refreshToken);
      if (this.idToken !== "") updated = updated.replaceAll(this.idToken, () => idToken);
      const temporary = `${file}.${process.pid}`;
      writeFileSync(temporary, updated, { mode: statSync(file).mode });
      renameSync(temporary, file);
    } catch {
      // A read-only kubeconfig still works for as long as this process keeps the new tokens.
    }
  }

  private async call(url: string, form?: URLSearchParams): Promise<Entry> {
    const options = {
      method: form ? "POST" : "GET",
      headers: form ? { "content-type": "application/x-www-form-urlencoded" } : {},
      ca: this.config.bytes("idp-certificate-authority"),
      signal: AbortSignal.timeout(20_000),
    };
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      (url.startsWith("https:") ? https : http)
        .request(url, options, resolve)
        .on("error", reject)
        .end(form?.toString());
    });
    return new Entry(parseQuietly(await text(response)), this.config.file);
  }
}
