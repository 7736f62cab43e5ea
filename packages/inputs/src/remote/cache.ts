/** Remote charts, repositories and files, kept in the user's cache folder. */
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { digestOf } from "@rolegraph/manifests";
import { getOrCreate } from "@rolegraph/rbac";
import { exists, realPathIfAny } from "../disk.ts";
import { unwritable } from "../file-errors.ts";
import { GIT_FLAGS, gitEnvironment } from "../git/git.ts";
import { withKustomize } from "../expanders/kustomize/program.ts";
import { type Invocation, ToolFailure } from "../tool.ts";
import { repositoryNameOf, withoutSecrets } from "./addresses.ts";

export type Remote =
  | {
      readonly kind: "chart";
      /** An address of http, https or oci. */
      readonly repository: string;
      readonly name: string;
      /** A version, a range, or an OCI digest. Empty for the newest. */
      readonly version: string;
      readonly isPlainHttp?: boolean;
    }
  | { readonly kind: "repository"; readonly url: string; readonly ref: string }
  | { readonly kind: "file"; readonly url: string };

/** The archive, folder or file in the cache. */
export type FindRemote = (remote: Remote) => string | undefined;

type Start = (program: string, args: readonly string[], invocation: Invocation) => Promise<string>;

/** Remote bases that name further ones. */
const MAX_ROUNDS = 20;
const FIXED = /^(?:refs\/tags\/)?v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$|^(?:sha256:)?[\da-f]{40,64}$/;

export function describeRemote(remote: Remote): string {
  if (remote.kind === "chart") return `the chart ${withoutSecrets(remote.name)} ${remote.version}`.trimEnd();
  return remote.kind === "file" ? withoutSecrets(remote.url) : `${repositoryNameOf(remote.url)} at ${remote.ref}`;
}

/** A relative XDG_CACHE_HOME is ignored, as its specification says. */
function cacheFolder({ XDG_CACHE_HOME, LOCALAPPDATA }: NodeJS.ProcessEnv): string {
  const named = [XDG_CACHE_HOME, process.platform === "win32" ? LOCALAPPDATA : undefined];
  return path.join(
    named.find((each) => each && path.isAbsolute(each)) ?? path.join(homedir(), ".cache"),
    "rolegraph",
    "remote-v1",
  );
}

function keyOf(remote: Remote): string {
  const parts =
    remote.kind === "chart"
      ? [remote.repository.replace(/\/+$/, ""), remote.name, remote.version]
      : [remote.url, remote.kind === "repository" ? remote.ref : ""];
  return `${remote.kind}-${digestOf(JSON.stringify(parts))}`;
}

export class RemoteCache {
  private readonly folder = cacheFolder(process.env);
  private readonly fetches = new Map<string, Promise<void>>();
  /** What this run has fetched, or why it could not. */
  private readonly outcomes = new Map<string, string | undefined>();

  constructor(private readonly start: Start) {}

  /** Calls `load` until it has all that it looks for and that can be had. With `mayFetch`, a branch or a range is fetched anew. */
  async resolve<Loaded>(mayFetch: boolean | undefined, load: (find: FindRemote) => Loaded): Promise<Loaded> {
    for (let round = 1; ; round++) {
      const wanted: Remote[] = [];
      const loaded = load((remote) => {
        const [key, version] = [
          keyOf(remote),
          remote.kind === "chart" ? remote.version : "ref" in remote ? remote.ref : "",
        ];
        const kept = this.outcomes.get(key) === undefined ? realPathIfAny(path.join(this.folder, key)) : undefined;
        if (!mayFetch || this.outcomes.has(key) || (kept !== undefined && FIXED.test(version))) return kept;
        return void wanted.push(remote);
      });
      if (wanted.length === 0 || round > MAX_ROUNDS) return loaded;
      await Promise.all(wanted.map((remote) => getOrCreate(this.fetches, keyOf(remote), () => this.fetch(remote))));
    }
  }

  /** For the gap of a remote that was not found. `cause` follows its name. */
  whyMissing(remote: Remote): { cause: string; hint: string } {
    const failure = this.outcomes.get(keyOf(remote));
    return failure === undefined
      ? { cause: "is not in the cache", hint: "Add --fetch." }
      : { cause: "could not be fetched", hint: failure };
  }

  private async fetch(remote: Remote): Promise<void> {
    const key = keyOf(remote);
    let scratch: string;
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      scratch = mkdtempSync(path.join(this.folder, "partial-"));
    } catch (error) {
      throw unwritable(this.folder, error, "Name another cache folder with XDG_CACHE_HOME.");
    }
    try {
      const invocation = {
        purpose: `fetch ${describeRemote(remote)}`,
        hint: "Check its address and version.",
        cwd: scratch,
      };
      this.keep(await this.download(remote, invocation), key, scratch);
      this.outcomes.set(key, undefined);
    } catch (error) {
      if (!(error instanceof ToolFailure)) throw error;
      this.outcomes.set(key, `${withoutSecrets(error.message).slice(0, 400).replace(/\.?$/, ".")} ${error.hint}`);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }

  /** By renaming, so that another run never reads half of it. */
  private keep(fetched: string, key: string, scratch: string): void {
    const target = path.join(this.folder, key);
    try {
      if (exists(target)) renameSync(target, path.join(scratch, "replaced"));
      renameSync(fetched, target);
    } catch (error) {
      // Another run was quicker.
      if (!exists(target)) throw unwritable(target, error);
    }
  }

  private async download(remote: Remote, invocation: Invocation & { readonly cwd: string }): Promise<string> {
    const { cwd } = invocation;
    if (remote.kind === "repository") return this.clone(remote, invocation);
    if (remote.kind === "file") {
      writeFileSync(path.join(cwd, "kustomization.yaml"), JSON.stringify({ resources: [remote.url] }));
      const env = { ...process.env, GIT_ALLOW_PROTOCOL: "none" };
      const text = await withKustomize(invocation.purpose, (program, verb) =>
        this.start(program, [verb, "."], { ...invocation, env }),
      );
      writeFileSync(path.join(cwd, "file"), text);
      return path.join(cwd, "file");
    }
    const { repository, name, version, isPlainHttp } = remote;
    const isDigest = version.startsWith("sha256:");
    const from = repository.startsWith("oci:")
      ? ["--", `${repository.replace(/\/+$/, "")}/${name}${isDigest ? `@${version}` : ""}`]
      : [`--repo=${repository}`, "--", name];
    const flags = [...(isDigest ? [] : [`--version=${version}`]), ...(isPlainHttp ? ["--plain-http"] : [])];
    await this.start("helm", ["pull", ...flags, ...from], invocation);
    return path.join(cwd, readdirSync(cwd)[0] ?? "");
  }

  private async clone(
    { url, ref }: Remote & { kind: "repository" },
    invocation: Invocation & { readonly cwd: string },
  ): Promise<string> {
    const folder = path.join(invocation.cwd, "clone");
    // Other protocols start programs, and the address may come from a pull request.
    const env = gitEnvironment({ GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file", GIT_TERMINAL_PROMPT: "0" });
    const git = (...args: string[]): Promise<string> =>
      this.start("git", [...GIT_FLAGS, "-C", folder, ...args], { ...invocation, env });
    mkdirSync(folder);
    await git("init", "--quiet");
    await git("remote", "add", "--", "origin", url);
    await git("fetch", "--quiet", "--depth=1", "--no-tags", "--", "origin", ref);
    await git("checkout", "--quiet", "--detach", "FETCH_HEAD");
    if (exists(path.join(folder, ".gitmodules"))) await git("submodule", "update", "--quiet", "--init", "--recursive");
    rmSync(path.join(folder, ".git"), { recursive: true, force: true });
    return folder;
  }
}
