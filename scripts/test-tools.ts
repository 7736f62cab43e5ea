/** Finds, or installs, the programs that the tests drive. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

/** The release of each minor version that has defaults. */
export const KUBERNETES_RELEASES = ["1.29.4", "1.30.3", "1.31.4", "1.32.3", "1.33.4", "1.34.3"] as const;
/** Set KUBERNETES_RELEASE to run the tests against another. */
export const KUBERNETES_VERSION = process.env.KUBERNETES_RELEASE ?? "1.34.3";

const PROGRAMS = ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl"] as const;
const CACHE = path.join(process.env.XDG_CACHE_HOME ?? path.join(homedir(), ".cache"), "rolegraph");
const PREFIX = path.join(CACHE, `control-plane-${KUBERNETES_VERSION}`);

const RENDERERS = path.join(CACHE, "renderers");

export type Programs = Readonly<Record<(typeof PROGRAMS)[number], string>>;

function find(program: string, folders: readonly (string | undefined)[] = []): string | undefined {
  const searched = [...folders, ...(process.env.PATH ?? "").split(path.delimiter)];
  return searched.flatMap((folder) => (folder ? path.join(folder, program) : [])).find((file) => existsSync(file));
}

function run(command: string, args: readonly string[]): boolean {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  return spawnSync(command, args, { stdio: "inherit", env, timeout: 300_000 }).status === 0;
}

function installFromDebian(name: string): void {
  if (process.getuid?.() === 0 && run("apt-get", ["update", "-qq"]))
    run("apt-get", ["install", "-qq", "--yes", "--no-install-recommends", name]);
}

export function findControlPlane(): Programs | undefined {
  const folders = [process.env.KUBEBUILDER_ASSETS, path.join(PREFIX, "bin")];
  const found = PROGRAMS.map((program) => [program, find(program, folders)] as const);
  return found.every(([, file]) => file) ? (Object.fromEntries(found) as Programs) : undefined;
}

function installFromCondaForge(prefix: string, ...packages: readonly string[]): void {
  const installer = ["micromamba", "mamba", "conda"].map((name) => find(name)).find(Boolean);
  if (installer)
    run(installer, [
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      prefix,
      "--override-channels",
      "--channel",
      "conda-forge",
      ...packages,
    ]);
}

export function ensureControlPlane(): Programs | undefined {
  if (!findControlPlane())
    installFromCondaForge(
      PREFIX,
      `kubernetes-server=${KUBERNETES_VERSION}`,
      `kubernetes-client=${KUBERNETES_VERSION}`,
      "etcd",
    );
  return findControlPlane();
}

export function findRenderers(): { helm: string; kustomize: string } | undefined {
  const [helm, kustomize] = ["helm", "kustomize"].map((name) => find(name, [path.join(RENDERERS, "bin")]));
  return helm && kustomize ? { helm, kustomize } : undefined;
}

export function ensureRenderers(): ReturnType<typeof findRenderers> {
  if (!findRenderers()) installFromCondaForge(RENDERERS, "kubernetes-helm", "kustomize");
  return findRenderers();
}

/** A program that is its conda-forge package's only one. */
function ensureProgram(name: string): string | undefined {
  const prefix = path.join(CACHE, name);
  if (!find(name, [path.join(prefix, "bin")])) installFromCondaForge(prefix, name);
  return find(name, [path.join(prefix, "bin")]);
}

export const ensureFlux = (): string | undefined => ensureProgram("flux");

/** OpenTofu, and the folder that holds Terraform's Kubernetes provider. */
export function ensureOpenTofu(): { tofu: string; plugins: string } | undefined {
  const prefix = path.join(CACHE, "opentofu");
  const [tofu, plugins] = [path.join(prefix, "bin", "tofu"), path.join(prefix, "plugins")];
  if (!existsSync(plugins)) installFromCondaForge(prefix, "opentofu", "terraform-provider-kubernetes");
  return existsSync(tofu) && existsSync(plugins) ? { tofu, plugins } : undefined;
}

export const ensureSignInProxy = (): string | undefined => ensureProgram("oauth2-proxy");

/** For one part of the benchmark alone. */
export const ensureTrivy = (): string | undefined => ensureProgram("trivy");

export async function findChromium(): Promise<string | undefined> {
  // The headless shell takes half the processor time of the whole browser.
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
  const installed = process.env.CHROMIUM_PATH ?? names.map((name) => find(name)).find(Boolean);
  if (installed) return installed;
  const downloaded = (await import("@playwright/test")).chromium.executablePath();
  return existsSync(downloaded) ? downloaded : undefined;
}

export async function ensureChromium(): Promise<string | undefined> {
  if (!(await findChromium())) installFromDebian("chromium-headless-shell");
  if (!(await findChromium())) run("npx", ["playwright", "install", "--no-shell", "chromium"]);
  return findChromium();
}

export function findFirefox(): string | undefined {
  return process.env.FIREFOX_PATH ?? find("firefox") ?? find("firefox-esr");
}

export function ensureFirefox(): string | undefined {
  if (!findFirefox()) installFromDebian("firefox-esr");
  return findFirefox();
}

/** Keeps Chromium from calling any host by itself, and from emulating a graphics card. */
export const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];
