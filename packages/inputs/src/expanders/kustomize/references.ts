/** Follows a kustomization to all that it refers to, at any depth, without starting kustomize. */
import path from "node:path";
import { GRANT_TEXT, isRecord, type Json, mentionsAccess, textAt, valuesIn } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import { exists, realPathIfAny, statsOf } from "../../disk.ts";
import { causeOf } from "../../file-errors.ts";
import { isInertName } from "../../file-kinds.ts";
import { lfsDigestIn } from "../../git/withheld.ts";
import { remoteFolderOf, repositoryNameOf, withoutSecrets } from "../../remote/addresses.ts";
import type { FindRemote, Remote } from "../../remote/cache.ts";
import type { Toolbox } from "../../toolbox.ts";
import { closedTree, isWithin, type Tree, withheldAround } from "../../tree.ts";
import { walk } from "../../walk.ts";
import { relevantPartOf } from "../relevance.ts";
import { BuildContent, type Scope } from "./content.ts";
import { fieldsOf, fold, kustomizationIn, textsOf, withFields } from "./settings.ts";

const URL = /^\s*https?:/i;
const FILE_URL = /^https?:\/\/(?:(?!\/\/|\.git\/)[^?])*\.(?:ya?ml|json)(?:\?(?!ref=|version=).*)?$/i;
/** Kustomize clones these even where a folder has the same name. */
const REPOSITORY = /^(?:git::|[a-z][a-z\d+.-]*:\/\/|[a-z][\w.-]*@|github\.com[/:])/i;
const PLUGIN_PATH_KEY = /^(?:paths?|files|envs?|targetfilepath|value)$/i;
const COPYING_FIELDS = ["replacements", "vars", "transformers", "configurations"];
const CHANGES_KIND = /allowKindChange|["'\s]\/kind\b/i;
const PATCHES_RBAC = /\b(?:(?:Cluster)?Role(?:Binding)?|roleRef|subjects|aggregationRule|verbs)\b|["'\s]\/rules\b/;
/** These are followed, or only say how a workload runs. */
const SPARED_FIELDS =
  /^(?:apiversion|kind|resources|bases|components|images|replicas|patches\w*|(?:configmap|secret)generator|generatoroptions)$/;

export interface ReferenceOptions {
  readonly toolbox: Toolbox;
  /** Without it, nothing remote is at hand. */
  readonly find?: FindRemote;
  readonly enableHelm?: boolean;
  /** What Flux or Argo CD adds to the kustomization. */
  readonly fields?: Json;
  /** With `fields`, for a folder that has no kustomization file. */
  readonly isGenerated?: boolean;
  /** No path may leave the repository. */
  readonly isConfined?: boolean;
}

/** What kustomize is to get in the place of an item of a kustomization's list. */
export type Substitute =
  | { readonly kind: "folder" | "file" | "chart"; readonly real: string }
  | { readonly kind: "omitted"; readonly cause: Remote | "plugin" | "helm" };

export interface Kustomization {
  readonly file: string;
  readonly settings: Json;
  readonly substitutes: Map<unknown, Substitute>;
}

function pathsIn(value: unknown, key = ""): string[] {
  if (typeof value === "string") return PLUGIN_PATH_KEY.test(fold(key)) ? [value.replace(/^[^=:]*=/, "")] : [];
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, key));
  return isRecord(value) ? Object.entries(value).flatMap(([name, each]) => pathsIn(each, name)) : [];
}

const isExternalPlugin = (text: string): boolean =>
  valuesIn(text)?.some((each) => each !== null && textAt(each, "apiVersion") !== "builtin") === true;

export class References {
  readonly files = new Set<string>();
  /** The files that hold whole objects. */
  readonly resources = new Set<string>();
  /** Without the one at the start. */
  readonly folders = new Set<string>();
  /** By their real folders. */
  readonly kustomizations = new Map<string, Kustomization>();
  /** The real path of each symbolic link on the way to a file or folder, and of its end. */
  readonly links = new Map<string, string>();
  /** What to call each folder and file that comes from the cache. */
  readonly cached = new Map<string, string>();
  /** The addresses that only kustomize itself can read, such as a patch's. */
  readonly addresses: string[] = [];
  /** Why kustomize is not to be started. */
  readonly faults: string[] = [];
  readonly content = new BuildContent();
  isComponent = false;
  patchesAccess = false;
  private readonly visited = new Map<string, { readonly index: number; readonly scope: Scope }>();

  constructor(
    readonly start: string,
    readonly tree: Tree,
    private readonly options: ReferenceOptions,
  ) {
    this.addFolder(start, "resource");
  }

  private addFault(fault: string, reference: string): void {
    this.faults.push(fault);
    this.content.keep(reference);
  }

  private addAddress(reference: string): void {
    this.addresses.push(reference);
    this.content.keep(reference);
  }

  private substitute(folder: string, item: unknown, substitute: Substitute): void {
    this.kustomizations.get(folder)?.substitutes.set(item, substitute);
    if (substitute.kind === "omitted") this.content.markOmission();
  }

  private treeOf(folder: string): Tree {
    const clone = [...this.cached.keys()].find((each) => isWithin(each, folder));
    return clone === undefined ? this.tree : closedTree(clone);
  }

  /** The real path, if the reference is to something here that can be read. */
  private locate(folder: string, reference: string): string | undefined {
    const file = path.resolve(folder, reference);
    const real = realPathIfAny(file);
    const stats = real === undefined ? undefined : statsOf(real);
    if (URL.test(reference) || (REPOSITORY.test(reference) && !stats?.isFile())) return void this.addAddress(reference);
    const tree = this.treeOf(folder);
    const { root } = tree;
    if (
      (tree.isCompared || this.options.isConfined) &&
      root !== undefined &&
      ![file, real ?? file].every((each) => isWithin(root, each))
    )
      return void this.addFault("it refers to a path outside the repository", reference);
    for (const gap of withheldAround(tree, real ?? file)) this.content.keep(gap.content);
    if (!stats?.isFile() && !stats?.isDirectory())
      return void this.addFault(`it refers to ${reference.slice(0, 100)}, which is no file or folder`, reference);
    if (real !== file) this.addLinksOn(file);
    return real;
  }

  private addLinksOn(file: string): void {
    const [parent, real] = [realPathIfAny(path.dirname(file)), realPathIfAny(file)];
    if (parent === undefined || real === undefined) return;
    const link = path.join(parent, path.basename(file));
    if (link !== real) this.links.set(link, real);
    if (parent !== path.dirname(file)) this.addLinksOn(path.dirname(file));
  }

  private read(file: string | undefined): string {
    if (file === undefined) return "";
    try {
      const { text } = this.options.toolbox.read(file);
      if (lfsDigestIn(text)) this.addFault("one of its files is a Git LFS pointer", text);
      this.files.add(file);
      return text;
    } catch (error) {
      if (error instanceof UserError) throw error;
      this.addFault(`one of its files cannot be read: ${causeOf(error)}`, path.basename(file));
      return "";
    }
  }

  private kustomizationOf(folder: string): (Kustomization & { readonly text: string }) | undefined {
    const { fields, isGenerated, toolbox } =
      folder === this.start ? this.options : { ...this.options, fields: undefined, isGenerated: false };
    const file = isGenerated ? path.join(folder, "kustomization.yaml") : kustomizationIn(folder);
    if (file === undefined)
      return void this.addFault("it refers to a folder without a kustomization", path.basename(folder));
    const text = isGenerated ? "" : this.read(this.locate(folder, path.basename(file)));
    const [settings = {}, second] = toolbox.parsed.objectsIn(text)?.map(({ value }) => value) ?? [null];
    // What cannot be read here may name a remote base.
    if (!isRecord(settings) || second !== undefined)
      return void this.addFault("a kustomization in it is not valid YAML", text);
    return { file, text, settings: fields ? withFields(settings, fields) : settings, substitutes: new Map() };
  }

  private addFolder(folder: string, role: "resource" | "component" | "plugin"): void {
    const { content } = this;
    const [key, above] = [`${String(role === "plugin")} ${folder}`, content.scope];
    const earlier = this.visited.get(key);
    if (earlier) {
      earlier.scope.above.push(above);
      above.above.push(...(role === "resource" ? [] : [earlier.scope]));
      if (earlier.scope.hasOmission) content.markOmission();
      if (above.hasOmission && role !== "resource") content.markOmission(earlier.scope);
      return content.keep(`again ${String(earlier.index)}`, "setting");
    }
    const scope = role === "resource" ? { above: [above] } : above;
    this.visited.set(key, { index: this.visited.size, scope });
    const kustomization = this.kustomizationOf(folder);
    if (folder !== this.start && kustomizationIn(folder) !== undefined) this.folders.add(folder);
    if (!kustomization) return;
    if (!this.kustomizations.has(folder)) this.kustomizations.set(folder, kustomization);
    content.scope = scope;
    this.addSettings(folder, kustomization.settings, kustomization.text, role === "plugin");
    content.scope = above;
  }

  private addSettings(folder: string, settings: Json, text: string, isPlugin: boolean): void {
    const { content } = this;
    if (folder === this.start) this.isComponent = textsOf(settings, "kind").includes("Component");
    content.copiesFields ||= COPYING_FIELDS.some((name) => fieldsOf(settings, name).length > 0);
    this.patchesAccess ||= PATCHES_RBAC.test(JSON.stringify(fieldsOf(settings, "replacements")));

    const entries = Object.entries(settings);
    const shown = (isSpared: (key: string) => boolean): string =>
      JSON.stringify(entries.filter(([name]) => !isSpared(fold(name))));
    const copiesImages = /^configurations:|fieldPath:.*image/im.test(text);
    content.add({
      whole: shown((name) => name === "images" && !copiesImages),
      relevant: shown((name) => SPARED_FIELDS.test(name)),
      role: "setting",
    });
    for (const each of textsOf(settings, "resources", "bases"))
      this.addResource(folder, each, isPlugin ? "plugin" : "resource");
    for (const each of textsOf(settings, "components"))
      this.addResource(folder, each, isPlugin ? "plugin" : "component");
    for (const each of textsOf(settings, "generators", "transformers", "validators"))
      if (each.includes("\n") || each.startsWith("{")) this.addPlugin(each, folder, each);
      else this.addResource(folder, each, "plugin");
    this.addPatches(folder, settings, isPlugin);
    this.addGenerators(folder, settings);
    this.addCharts(folder, settings);
    const nested = ["replacements", "openapi"].flatMap((name) => fieldsOf(settings, name));
    for (const each of [
      ...textsOf(settings, "crds", "configurations"),
      ...nested.flatMap((one) => textsOf(one, "path")),
    ])
      content.keep(this.read(this.locate(folder, each)), "setting");
    content.keep("end", "setting");
  }

  /** The path in the cache of a remote base or file. */
  private locateRemote(folder: string, reference: string): string | undefined {
    const base = FILE_URL.test(reference) ? undefined : remoteFolderOf(reference);
    const remote: Remote = base
      ? { kind: "repository", url: base.url, ref: base.ref }
      : { kind: "file", url: reference };
    const found = this.options.find?.(remote);
    this.content.keep(reference, found === undefined ? undefined : "object");
    if (found === undefined) return void this.substitute(folder, reference, { kind: "omitted", cause: remote });
    this.cached.set(
      found,
      base ? `${repositoryNameOf(base.url)}@${base.ref}` : withoutSecrets(reference).replace(/^\w+:\/\//, ""),
    );
    const real = base ? this.locate(found, base.folder) : found;
    if (real !== undefined)
      this.substitute(folder, reference, { kind: statsOf(real)?.isFile() ? "file" : "folder", real });
    return real;
  }

  private addResource(folder: string, reference: string, role: "resource" | "component" | "plugin"): void {
    const isRemote =
      URL.test(reference) || (REPOSITORY.test(reference) && !statsOf(path.resolve(folder, reference))?.isFile());
    // What a remote component or plugin does to the other objects is not known.
    const real = isRemote ? this.locateRemote(folder, reference) : this.locate(folder, reference);
    if (isRemote && real === undefined && role !== "resource") this.content.copiesFields = true;
    if (real === undefined) return;
    if (statsOf(real)?.isDirectory()) return this.addFolder(real, role);
    const text = this.read(real);
    if (role === "plugin") return this.addPlugin(text, folder, reference);
    this.resources.add(real);
    this.content.add({
      whole: text,
      role: "object",
      // Most builds succeed, and then nobody asks.
      get relevant() {
        return relevantPartOf(text);
      },
    });
  }

  /** A plugin's configuration names files and URLs of its own, in fields that may also be paths into objects. */
  private addPlugin(text: string, folder: string, item?: string): void {
    this.content.keep(text);
    this.patchesAccess ||= PATCHES_RBAC.test(text);
    const values = valuesIn(text);
    if (!values) this.faults.push("the configuration of a generator or transformer is not valid YAML");
    if (item !== undefined && isExternalPlugin(text))
      this.substitute(folder, item, { kind: "omitted", cause: "plugin" });
    // It would run a program of its choice, or pull a chart.
    else if (/HelmChartInflationGenerator/.test(text)) this.faults.push("it inflates a chart through a generator");
    for (const each of pathsIn(values))
      if (URL.test(each)) this.addAddress(each);
      else
        for (const base of new Set([folder, this.start, ...this.folders])) {
          const file = path.resolve(base, each);
          if (isWithin(this.treeOf(base).root ?? base, file) && statsOf(file)?.isFile())
            this.content.keep(this.read(this.locate(base, each)));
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
      this.content.copiesFields ||= CHANGES_KIND.test(how + text);
      this.patchesAccess ||=
        PATCHES_RBAC.test(how + text) || (/\$patch["']?:\s*["']?delete/.test(text) && mentionsAccess(how + text));
      this.content.add({
        whole: text,
        get relevant() {
          // With a target, the kind that the patch itself names does not count.
          const relevant = relevantPartOf(
            text,
            target === undefined ? undefined : (textsOf(target, "kind")[0] ?? "any"),
          );
          return relevant && how + relevant;
        },
      });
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
      // The values of a release that the build would have brought may be among them.
      const bears = /aws-auth|values/.test(JSON.stringify(generator)) || GRANT_TEXT.test(whole.replaceAll("\\n", " "));
      this.content.add({ whole, relevant: bears ? whole : "" });
    }
  }

  private addCharts(folder: string, settings: unknown): void {
    const [home = "charts"] = fieldsOf(settings, "helmglobals").flatMap((each) => textsOf(each, "charthome"));
    if (fieldsOf(settings, "helmchartinflationgenerator").length > 0)
      this.addFault(
        "it has the field helmChartInflationGenerator, which helmCharts replaces",
        JSON.stringify(settings),
      );
    for (const chart of fieldsOf(settings, "helmcharts")) {
      const [[name = ""], [version = ""], [repository]] = ["name", "version", "repo"].map((key) =>
        textsOf(chart, key),
      ) as [string[], string[], string[]];
      this.content.keep(JSON.stringify(chart));
      for (const each of textsOf(chart, "valuesfile", "additionalvaluesfiles"))
        this.content.keep(this.read(this.locate(folder, each)));
      const local = path.join(
        home,
        ...(repository !== undefined && version !== "" ? [`${name}-${version}`] : []),
        name,
      );
      const real = exists(path.resolve(folder, local, "Chart.yaml")) ? this.locate(folder, local) : undefined;
      const remote: Remote | undefined =
        real === undefined && repository !== undefined ? { kind: "chart", repository, name, version } : undefined;
      const archive = remote && this.options.enableHelm ? this.options.find?.(remote) : undefined;
      if (!this.options.enableHelm) this.substitute(folder, chart, { kind: "omitted", cause: "helm" });
      else if (archive !== undefined) this.substitute(folder, chart, { kind: "chart", real: archive });
      else if (remote) this.substitute(folder, chart, { kind: "omitted", cause: remote });
      if (real === undefined) continue;
      this.folders.add(real);
      const tree = this.treeOf(folder);
      for (const each of walk(real, tree, () => undefined).files)
        if (!isInertName(each.path) && !(tree.isCompared && tree.isIgnored(each.real) && !tree.isIgnored(real)))
          this.content.keep(this.read(this.locate(real, each.path)));
    }
  }
}
