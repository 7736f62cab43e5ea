/** Follows a kustomization to all that it refers to, at any depth, without starting kustomize. */
import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { GRANT_TEXT, isRecord, mentionsAccess, valuesIn } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import { causeOf } from "../../file-errors.ts";
import { isInertName } from "../../file-kinds.ts";
import { lfsDigestIn } from "../../git/withheld.ts";
import { isWithin, realPathIfAny, textIn, type Tree, withheldAround } from "../../tree.ts";
import { walk } from "../../walk.ts";
import { relevantPartOf } from "../relevance.ts";

export const KUSTOMIZATION_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

const URL = /^\s*https?:/i;
/** Kustomize clones these even where a folder has the same name. */
const REPOSITORY = /^(?:git::|[a-z][a-z\d+.-]*:\/\/|[a-z][\w.-]*@|github\.com[/:])/i;
const PLUGIN_PATH_KEY = /^(?:paths?|files|envs?|targetfilepath|value)$/i;
/** With these, any field of any object can end up in a binding. */
const COPYING_FIELDS = ["replacements", "vars", "transformers", "generators", "configurations"];
const CHANGES_KIND = /allowKindChange|["'\s]\/kind\b/i;
const PATCHES_RBAC = /\b(?:(?:Cluster)?Role(?:Binding)?|roleRef|subjects|aggregationRule|verbs)\b|["'\s]\/rules\b/;
/** These are followed, or only say how a workload runs. */
const SPARED_FIELDS =
  /^(?:apiversion|kind|resources|bases|components|images|replicas|patches\w*|(?:configmap|secret)generator|generatoroptions)$/;

/** One piece of what a build rests on. */
interface Part {
  readonly whole: string;
  /** What of it bears on access, unless something copies fields. */
  readonly relevant: string;
  /** It acts on the other parts, and gives no object of its own. */
  readonly isSetting?: boolean;
}

export function kustomizationIn(folder: string): string | undefined {
  return KUSTOMIZATION_NAMES.map((name) => path.join(folder, name)).find((file) => existsSync(file));
}

/** Kustomize takes a key in any case. */
function fieldsOf(value: unknown, key: string): unknown[] {
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([name, each]) => (fold(name) === key ? (each ?? []) : []));
}

const fold = (key: string): string => key.toUpperCase().toLowerCase();
const textsOf = (value: unknown, ...keys: string[]): string[] =>
  keys.flatMap((key) => fieldsOf(value, key)).filter((each) => typeof each === "string");

function pathsIn(value: unknown, key = ""): string[] {
  if (typeof value === "string") return PLUGIN_PATH_KEY.test(fold(key)) ? [value.replace(/^[^=:]*=/, "")] : [];
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, key));
  return isRecord(value) ? Object.entries(value).flatMap(([name, each]) => pathsIn(each, name)) : [];
}

export class References {
  readonly files = new Set<string>();
  /** The files that hold whole objects. */
  readonly resources = new Set<string>();
  readonly folders = new Set<string>();
  readonly remotes: string[] = [];
  /** Why kustomize is not to be started. */
  readonly faults: string[] = [];
  hasCharts = false;
  isComponent = false;
  patchesAccess = false;
  private readonly parts: Part[] = [];
  private copiesFields = false;
  private readonly visited = new Map<string, number>();

  constructor(
    private readonly start: string,
    private readonly tree: Tree,
  ) {
    this.addFolder(start, false);
  }

  /** Empty if nothing in the build bears on access. */
  get content(): string {
    const textOf = ({ whole, relevant }: Part): string => (this.copiesFields ? whole : relevant);
    return this.parts.some((part) => !part.isSetting && textOf(part) !== "")
      ? this.parts.map(textOf).filter(Boolean).join("\n")
      : "";
  }

  private keep(text: string, isSetting?: boolean): void {
    this.parts.push({ whole: text, relevant: text, isSetting });
  }

  private addRemote(reference: string): void {
    this.remotes.push(reference);
    this.keep(reference);
  }

  private addFault(fault: string, reference: string): void {
    this.faults.push(fault);
    this.keep(reference);
  }

  /** The real path, if the reference is to something here that can be read. */
  private locate(folder: string, reference: string): string | undefined {
    const file = path.resolve(folder, reference);
    const real = realPathIfAny(file);
    const stats = real === undefined ? undefined : statSync(real);
    if (URL.test(reference) || (REPOSITORY.test(reference) && !stats?.isFile())) return void this.addRemote(reference);
    const { root, isCompared } = this.tree;
    if (isCompared && root !== undefined && !isWithin(root, real ?? file))
      return void this.addFault("it refers to a path outside the repository", reference);
    for (const gap of withheldAround(this.tree, real ?? file)) this.keep(gap.content);
    if (stats?.isFile() || stats?.isDirectory()) return real;
    return void this.addFault(`it refers to ${reference.slice(0, 100)}, which is no file or folder`, reference);
  }

  private read(file: string | undefined): string {
    if (file === undefined) return "";
    this.files.add(file);
    try {
      const text = textIn(file);
      if (lfsDigestIn(text)) this.addFault("one of its files is a Git LFS pointer", text);
      return text;
    } catch (error) {
      if (error instanceof UserError) throw error;
      this.addFault(`one of its files cannot be read: ${causeOf(error)}`, path.basename(file));
      return "";
    }
  }

  private addFolder(folder: string, isPlugin: boolean): void {
    const key = `${String(isPlugin)} ${folder}`;
    if (this.visited.has(key)) return this.keep(`again ${String(this.visited.get(key))}`, true);
    this.visited.set(key, this.visited.size);
    const file = kustomizationIn(folder);
    if (file === undefined)
      return this.addFault("it refers to a folder without a kustomization", path.basename(folder));
    if (folder !== this.start) this.folders.add(folder);
    const text = this.read(this.locate(folder, path.basename(file)));
    const [settings = {}, second] = valuesIn(text)?.filter((each) => each !== null) ?? [null];
    // What cannot be read here may name a remote base.
    if (!isRecord(settings) || second !== undefined)
      return this.addFault("a kustomization in it is not valid YAML", text);
    if (folder === this.start) this.isComponent = textsOf(settings, "kind").includes("Component");
    this.copiesFields ||= COPYING_FIELDS.some((name) => fieldsOf(settings, name).length > 0);
    this.patchesAccess ||= PATCHES_RBAC.test(JSON.stringify(fieldsOf(settings, "replacements")));

    const entries = Object.entries(settings);
    const shown = (isSpared: (key: string) => boolean): string =>
      JSON.stringify(entries.filter(([name]) => !isSpared(fold(name))));
    this.parts.push({
      whole: shown((name) => name === "images" && !this.copiesImages(text)),
      relevant: shown((name) => SPARED_FIELDS.test(name)),
      isSetting: true,
    });
    for (const each of textsOf(settings, "resources", "bases", "components")) this.addResource(folder, each, isPlugin);
    for (const each of textsOf(settings, "generators", "transformers", "validators"))
      if (each.includes("\n") || each.startsWith("{")) this.addPlugin(each, folder);
      else this.addResource(folder, each, true);
    this.addPatches(folder, settings, isPlugin);
    this.addGenerators(folder, settings);
    this.addCharts(folder, settings);
    const nested = ["replacements", "openapi"].flatMap((name) => fieldsOf(settings, name));
    for (const each of [
      ...textsOf(settings, "crds", "configurations"),
      ...nested.flatMap((one) => textsOf(one, "path")),
    ])
      this.keep(this.read(this.locate(folder, each)), true);
    this.keep("end", true);
  }

  private copiesImages(text: string): boolean {
    return /^configurations:|fieldPath:.*image/im.test(text);
  }

  private addResource(folder: string, reference: string, isPlugin: boolean): void {
    const real = this.locate(folder, reference);
    if (real === undefined) return;
    if (statSync(real).isDirectory()) return this.addFolder(real, isPlugin);
    const text = this.read(real);
    if (isPlugin) return this.addPlugin(text, folder);
    this.resources.add(real);
    this.parts.push({
      whole: text,
      // Most builds succeed, and then nobody asks.
      get relevant() {
        return relevantPartOf(text);
      },
    });
  }

  /** A built-in plugin's configuration names files and URLs of its own, in fields that may also be paths into objects. */
  private addPlugin(text: string, folder: string): void {
    this.keep(text);
    this.patchesAccess ||= PATCHES_RBAC.test(text);
    const values = valuesIn(text);
    if (!values) this.faults.push("the configuration of a generator or transformer is not valid YAML");
    for (const each of pathsIn(values))
      if (URL.test(each)) this.addRemote(each);
      else
        for (const base of new Set([folder, this.start, ...this.folders])) {
          const real = realPathIfAny(path.resolve(base, each));
          if (real !== undefined && isWithin(base, real) && statSync(real).isFile()) this.keep(this.read(real));
        }
  }

  private addPatches(folder: string, settings: unknown, isPlugin: boolean): void {
    const textAtPath = (reference: string): string => this.read(this.locate(folder, reference));
    const patches = [
      ...textsOf(settings, "patchesstrategicmerge").map((each) => ({
        text: /\n|^\s*\{/.test(each) ? each : textAtPath(each),
        entry: undefined,
      })),
      ...[...fieldsOf(settings, "patches"), ...fieldsOf(settings, "patchesjson6902")].map((entry) => ({
        text: [
          ...textsOf(entry, "patch"),
          ...(typeof entry === "string" ? [entry] : textsOf(entry, "path")).map(textAtPath),
        ].join("\n"),
        entry,
      })),
    ];
    for (const { text, entry } of patches) {
      if (isPlugin) this.addPlugin(text, folder);
      const [target] = fieldsOf(entry, "target");
      const how = JSON.stringify([target, fieldsOf(entry, "options")]);
      this.copiesFields ||= CHANGES_KIND.test(how + text);
      this.patchesAccess ||=
        PATCHES_RBAC.test(how + text) || (/\$patch["']?:\s*["']?delete/.test(text) && mentionsAccess(how + text));
      // With a target, the kind that the patch itself names does not count.
      const relevant = relevantPartOf(text, target === undefined ? undefined : (textsOf(target, "kind")[0] ?? "any"));
      this.parts.push({ whole: text, relevant: relevant && how + relevant });
    }
  }

  private addGenerators(folder: string, settings: unknown): void {
    for (const generator of [...fieldsOf(settings, "configmapgenerator"), ...fieldsOf(settings, "secretgenerator")]) {
      const texts = textsOf(generator, "files", "envs", "env").map((each) => {
        const reference = URL.test(each) ? each : each.replace(/^[^=]*=/, "");
        // Passwords are kept out of git, and the revision cannot be built without them.
        this.tree.borrow?.(path.resolve(folder, reference));
        return this.read(this.locate(folder, reference));
      });
      const whole = JSON.stringify([generator, texts]);
      this.parts.push({
        whole,
        relevant: /aws-auth/.test(whole) || GRANT_TEXT.test(whole.replaceAll("\\n", " ")) ? whole : "",
      });
    }
  }

  private addCharts(folder: string, settings: unknown): void {
    const [home = "charts"] = fieldsOf(settings, "helmglobals").flatMap((each) => textsOf(each, "charthome"));
    for (const chart of [...fieldsOf(settings, "helmcharts"), ...fieldsOf(settings, "helmchartinflationgenerator")]) {
      const [name = ""] = textsOf(chart, "name", "chartname");
      this.hasCharts = true;
      this.keep(JSON.stringify(chart));
      for (const each of textsOf(chart, "valuesfile", "additionalvaluesfiles", "values"))
        this.keep(this.read(this.locate(folder, each)));
      const [repository] = textsOf(chart, "repo", "chartrepourl");
      if (repository !== undefined) this.addRemote(repository);
      const local = path.join(home, name);
      const real = existsSync(path.resolve(folder, local, "Chart.yaml")) ? this.locate(folder, local) : undefined;
      if (real === undefined) continue;
      this.folders.add(real);
      for (const each of walk(real, this.tree, () => undefined).files)
        if (!isInertName(each.path) && !this.tree.isIgnored(each.real)) this.keep(this.read(each.real));
    }
  }
}
