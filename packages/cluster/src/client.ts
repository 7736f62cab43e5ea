import { setMaxListeners } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { dig } from "@rolegraph/manifests";
import type { OperatorDescription } from "@rolegraph/rbac";
import { Connection } from "./connection.ts";
import { ClusterError, connectionError, DroppedConnection, STALLED, statusError } from "./errors.ts";
import { parseQuietly } from "./exec-plugin.ts";
import type { Context } from "./kubeconfig.ts";
import { pause } from "./pause.ts";
import { isLoopback } from "./proxy.ts";
import type { Transport } from "./transport.ts";

const CONNECT_TIMEOUT_MS = 10_000;
/** Bookmarks are not promised, so only a watch that the API server ends in time can be told from a dead connection. */
export const WATCH_SECONDS = 70;
const SILENCE_TIMEOUT_MS = (WATCH_SECONDS + 20) * 1000;
/** The API server has a page ready before it sends the first byte. */
const STALL_TIMEOUT_MS = 20_000;
const THROTTLED_ATTEMPTS = 10;
const MAX_REDIRECTS = 10;

/** The only things that are ever posted. The API server answers them and stores nothing. */
const REVIEWS = {
  self: "/apis/authentication.k8s.io/v1/selfsubjectreviews",
  access: "/apis/authorization.k8s.io/v1/subjectaccessreviews",
} as const;

interface Call {
  readonly path: string;
  readonly accept?: string;
  readonly body?: object;
  /** Ends a watch, or gives up on a review. */
  readonly until?: AbortSignal;
}

/** Reads from one API server. Every failure is a ClusterError. */
export class ApiClient {
  /** Of all answers but watches, as sent. */
  bytesRead = 0;
  /** Those that rolegraph.yaml describes, which decide what is kept of the objects that are read. */
  readonly operators?: readonly OperatorDescription[];
  private readonly connection: Connection;
  private readonly signal: AbortSignal | undefined;

  constructor(
    context: Context,
    {
      env = process.env,
      signal,
      operators,
    }: { env?: NodeJS.ProcessEnv; signal?: AbortSignal; operators?: readonly OperatorDescription[] } = {},
  ) {
    this.operators = operators;
    this.connection = new Connection(context, env, signal);
    this.signal = signal;
    if (signal) setMaxListeners(0, signal);
  }

  get(path: string, accept?: string): Promise<unknown> {
    return this.json({ path, accept });
  }

  review(kind: keyof typeof REVIEWS, body: object, until?: AbortSignal): Promise<unknown> {
    return this.json({ path: REVIEWS[kind], body, until });
  }

  /** Resolves once the API server has accepted the watch. */
  async watch(path: string, accept: string | undefined, until: AbortSignal): Promise<AsyncIterable<unknown>> {
    return this.events(await this.open({ path, accept, until }));
  }

  private get origin(): string {
    return this.connection.server.origin;
  }

  private async *events(response: IncomingMessage): AsyncGenerator {
    let rest = "";
    try {
      for await (const chunk of response.setEncoding("utf8") as AsyncIterable<string>) {
        const lines = (rest + chunk).split("\n");
        rest = lines.pop() ?? "";
        for (const line of lines) if (line !== "") yield parseQuietly(line);
      }
    } catch (error) {
      throw connectionError(this.origin, error);
    }
  }

  /** Nothing that is sent changes anything, so a call whose connection is cut is safe to make again. */
  private async json(call: Call): Promise<unknown> {
    const attempt = async (): Promise<unknown> => this.read(await this.open(call));
    const value = await attempt().catch((error: unknown) => {
      if (error instanceof DroppedConnection && !this.signal?.aborted) return attempt();
      throw error;
    });
    if (value !== undefined) return value;
    throw new ClusterError(
      `${this.origin} did not answer as a Kubernetes API server does.`,
      "Check the server address in the kubeconfig.",
    );
  }

  private async read(response: IncomingMessage): Promise<unknown> {
    const stall = setTimeout(
      () => response.destroy(Object.assign(new Error("stalled"), { code: STALLED })),
      STALL_TIMEOUT_MS,
    );
    try {
      const chunks: Buffer[] = [];
      for await (const chunk of response as AsyncIterable<Buffer>) {
        stall.refresh();
        this.bytesRead += chunk.length;
        chunks.push(chunk);
      }
      const bytes = Buffer.concat(chunks);
      return parseQuietly(
        (response.headers["content-encoding"] === "gzip" ? await promisify(gunzip)(bytes) : bytes).toString(),
      );
    } catch (error) {
      throw connectionError(this.origin, error);
    } finally {
      clearTimeout(stall);
    }
  }

  /** Where a redirect leads, if the answer is one that keeps the method. */
  private redirectOf(
    { statusCode = 0, headers: { location } }: IncomingMessage,
    from: URL,
    { body }: Call,
  ): URL | undefined {
    if (
      !(body ? [307, 308] : [301, 302, 303, 307, 308]).includes(statusCode) ||
      !location ||
      !URL.canParse(location, from.href)
    )
      return undefined;
    const target = new URL(location, from);
    if (this.connection.mayFollow(target)) return target;
    throw new ClusterError(
      `${this.origin} redirects to ${target.origin}, where the credentials are not sent.`,
      "If that is the API server, make it the server in the kubeconfig.",
      statusCode,
    );
  }

  private async open(call: Call): Promise<IncomingMessage> {
    const { server } = this.connection;
    let url = new URL(server.origin + server.pathname.replace(/\/$/, "") + call.path);
    for (let refused = 0, throttled = 0, redirects = 0; ;) {
      const options = this.connection.options();
      const response = await this.send(url, call, await options);
      const status = response?.statusCode ?? 0;
      if (!response) continue;
      if (status >= 200 && status < 300) return response;

      const message = dig(await this.read(response), "message");
      const target = redirects++ < MAX_REDIRECTS ? this.redirectOf(response, url, call) : undefined;
      url = target ?? url;
      if (target) continue;
      if (status === 401) this.connection.refuse(options);
      if (status === 401 && ++refused === 1) continue;
      const isPassing = status === 429 || (status >= 500 && response.headers["retry-after"] !== undefined);
      if (!isPassing || ++throttled >= THROTTLED_ATTEMPTS) {
        throw statusError(this.origin, status, typeof message === "string" ? message : undefined);
      }
      const seconds = Number(response.headers["retry-after"] ?? 1);
      await pause(1000 * Math.min(Number.isNaN(seconds) ? 1 : seconds, 30), call.until ?? this.signal);
    }
  }

  /** Undefined if a kept connection turned out to be closed, which calls for a fresh one. */
  private send(
    url: URL,
    { accept = "application/json", body, until }: Call,
    options: Transport,
  ): Promise<IncomingMessage | undefined> {
    const { server } = this.connection;
    const headers = {
      ...options.headers,
      accept,
      "user-agent": "rolegraph",
      "accept-encoding": until || isLoopback(server) ? "identity" : "gzip",
      "content-type": "application/json",
    };

    return new Promise<IncomingMessage | undefined>((resolve, reject) => {
      const transport = server.protocol === "https:" ? https : http;
      const request = transport.request(
        url,
        { ...options, headers, method: body ? "POST" : "GET", signal: until ?? this.signal },
        resolve,
      );
      const giveUp = (): void => {
        const error = Object.assign(new Error("timeout"), { code: "ETIMEDOUT" });
        reject(error);
        request.destroy(error);
      };
      const connecting = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
      request.once("finish", () => clearTimeout(connecting)).setTimeout(SILENCE_TIMEOUT_MS, giveUp);
      request.on("error", (error: NodeJS.ErrnoException) => {
        clearTimeout(connecting);
        if (request.reusedSocket && (error.code === "ECONNRESET" || error.code === "EPIPE")) resolve(undefined);
        else reject(error);
      });
      request.end(body && JSON.stringify(body));
    }).catch((error: unknown) => {
      throw connectionError(this.origin, error, this.connection.proxy);
    });
  }
}
