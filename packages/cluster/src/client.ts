import { setMaxListeners } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { dig } from "@rolegraph/manifests";
import { Connection } from "./connection.ts";
import { ClusterError, connectionError, statusError } from "./errors.ts";
import { parseQuietly } from "./exec-plugin.ts";
import type { Context } from "./kubeconfig.ts";
import { pause } from "./pause.ts";
import { isLoopback } from "./proxy.ts";
import type { Transport } from "./transport.ts";

const CONNECT_TIMEOUT_MS = 10_000;
/** A healthy watch sends a bookmark every minute. */
const SILENCE_TIMEOUT_MS = 90_000;
const THROTTLED_ATTEMPTS = 10;

/** The only things that are ever posted. The API server answers them and stores nothing. */
const REVIEWS = {
  self: "/apis/authentication.k8s.io/v1/selfsubjectreviews",
  access: "/apis/authorization.k8s.io/v1/subjectaccessreviews",
} as const;

interface Call {
  readonly path: string;
  readonly accept?: string;
  readonly body?: object;
  /** Ends a watch. */
  readonly until?: AbortSignal;
}

/** Reads from one API server. Every failure is a ClusterError. */
export class ApiClient {
  private readonly connection: Connection;
  private readonly signal: AbortSignal | undefined;

  constructor(context: Context, { env = process.env, signal }: { env?: NodeJS.ProcessEnv; signal?: AbortSignal } = {}) {
    this.connection = new Connection(context, env, signal);
    this.signal = signal;
    if (signal) setMaxListeners(0, signal);
  }

  get(path: string, accept?: string): Promise<unknown> {
    return this.json({ path, accept });
  }

  review(kind: keyof typeof REVIEWS, body: object): Promise<unknown> {
    return this.json({ path: REVIEWS[kind], body });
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

  private async json(call: Call): Promise<unknown> {
    const value = await this.read(await this.open(call));
    if (value !== undefined) return value;
    throw new ClusterError(
      `${this.origin} did not answer as a Kubernetes API server does.`,
      "Check the server address in the kubeconfig.",
    );
  }

  private async read(response: IncomingMessage): Promise<unknown> {
    try {
      const bytes = Buffer.concat((await response.toArray()) as Buffer[]);
      return parseQuietly(
        (response.headers["content-encoding"] === "gzip" ? await promisify(gunzip)(bytes) : bytes).toString(),
      );
    } catch (error) {
      throw connectionError(this.origin, error);
    }
  }

  private async open(call: Call): Promise<IncomingMessage> {
    for (let refused = 0, throttled = 0; ;) {
      const options = this.connection.options();
      const response = await this.send(call, await options);
      const status = response?.statusCode ?? 0;
      if (!response) continue;
      if (status >= 200 && status < 300) return response;

      const message = dig(await this.read(response), "message");
      if (status === 401) this.connection.refuse(options);
      if (status === 401 && ++refused === 1) continue;
      if (status !== 429 || ++throttled >= THROTTLED_ATTEMPTS) {
        throw statusError(this.origin, status, typeof message === "string" ? message : undefined);
      }
      const seconds = Number(response.headers["retry-after"] ?? 1);
      await pause(1000 * Math.min(Number.isNaN(seconds) ? 1 : seconds, 30), call.until ?? this.signal);
    }
  }

  /** Undefined if a kept connection turned out to be closed, which calls for a fresh one. */
  private send(
    { path, accept = "application/json", body, until }: Call,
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
    const url = server.origin + server.pathname.replace(/\/$/, "") + path;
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
