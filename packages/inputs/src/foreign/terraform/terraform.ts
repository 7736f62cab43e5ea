/** Terraform, OpenTofu and Terragrunt: the objects that are spelt out, and a gap for each other block that could grant access. */
import path from "node:path";
import { type FoundGap, type ManifestFile, PLAN_HINT } from "@rolegraph/manifests";
import { memoize } from "@rolegraph/rbac";
import { storedPathOf } from "../../disk.ts";
import { codeOf } from "../../file-errors.ts";
import type { Premise } from "../../repository.ts";
import type { Toolbox } from "../../toolbox.ts";
import { contentOfFile, digestOfFile, filesAround, filesAtPaths, textOf, withReferredFiles } from "../file-content.ts";
import { gapOfFile, type OtherContent, type OtherFile } from "../format.ts";
import { declaredObjectsOf, mayDeclareObjects } from "./declared.ts";
import { parseHclJson } from "./hcl-json.ts";
import { type HclBlock, type HclBody, HclError, literalOf, parseHcl, textOfBody } from "./hcl.ts";
import { isSingle, Literals } from "./literals.ts";
import { addressOf, hasEffect, headingOf, type Module, Modules, type ParsedFile } from "./modules.ts";
import { grantingOf, HARMLESS_MODULE, providerOf, reachesClusters } from "./resources.ts";

export const TERRAFORM_FILE = /\.(?:tf|tofu|tfvars)(?:\.json)?$|^terragrunt(?:\.stack)?\.hcl$/;
const VALUES = /\.tfvars(?:\.json)?$/;
const TERRAGRUNT = /terragrunt(?:\.stack)?\.hcl$/;
const META_ARGUMENT = /^(?:source|version|count|for_each|providers?)$/;
/** In one module with those that it calls, which can multiply. A call beyond it is a gap. */
const MAX_RESOURCES = 100_000;
const HINT = "Review it by hand, or give the cluster or a snapshot of it.";
const MODULE_HINT = `${PLAN_HINT} If the module grants nothing, ignore it in rolegraph.yaml.`;

/** A module's objects, its gaps, and the variables that those depend on. */
interface Findings {
  /** Also those of the modules that it calls. */
  readonly files: ManifestFile[];
  readonly premises: Premise[];
  readonly gaps: FoundGap[];
  readonly variables: Set<string>;
}

/** The parts of a block that bear on access, and how to speak of it. */
type Concern = Pick<FoundGap, "reason" | "hint" | "names"> & {
  readonly keeps?: (name: string) => boolean;
  readonly providers: readonly string[];
};

/** What the two sides of a change share: the files that it leaves alone, by where their bytes are, and the gaps of their modules. */
interface Shared {
  readonly bodies: Map<string, HclBody>;
  readonly gaps: Map<HclBody | undefined, { readonly module: Module; readonly findings: Findings }>;
}

const sharedIn = memoize((_: Toolbox): Shared => ({ bodies: new Map(), gaps: new Map() }));

/** Whether the module's findings rest on its own files alone. */
function isSelfContained(
  { blocks, folder, input }: Module,
  paths: ReadonlySet<string>,
  { variables }: Findings,
  modules: Modules,
): boolean {
  const callsLocally = [...blocks].some(
    ([address, all]) =>
      address.startsWith("module.") && all.some(({ block }) => block.attributes.get("source")?.startsWith('".')),
  );
  const readsValues = [...variables].some((name) => modules.hasValueFor(name));
  return !callsLocally && !readsValues && filesAtPaths([...paths], folder, input).length === 0;
}

function parse(file: OtherFile, known?: Shared["bodies"]): ParsedFile | FoundGap {
  const stored = storedPathOf(file.path);
  const earlier = known?.get(stored);
  if (earlier) return { file, body: earlier };
  let text: string | undefined;
  try {
    text = textOf(file.path);
  } catch (error) {
    const reason = `this file could not be opened (${codeOf(error) ?? "unknown error"})`;
    return gapOfFile(file, {
      type: "unreadable",
      reason,
      hint: "Make it readable, or ignore the path in rolegraph.yaml.",
      content: file.root,
    });
  }
  const unreadable = (reason: string, line: number): FoundGap =>
    gapOfFile(file, {
      type: "unreadable",
      source: { file: file.name, line },
      reason,
      hint: "Decrypt or mend the file, or ignore its path in rolegraph.yaml.",
      content: digestOfFile(file.path),
    });
  if (text === undefined) return unreadable("this Terraform file is encrypted, binary or larger than 8 MiB", 1);
  try {
    const body = file.path.endsWith(".json") ? parseHclJson(text, VALUES.test(file.path)) : parseHcl(text);
    known?.set(stored, body);
    return { file, body };
  } catch (error) {
    if (error instanceof HclError) return unreadable("this Terraform file could not be parsed", error.line);
    throw error;
  }
}

/** Without the query and the user, either of which may hold a token. */
function publicSource(source: string): string {
  return source.replace(/\?.*/, "").replace(/\/\/[^/]*@/, "//");
}

/** The module's own name for the provider of a resource. */
function providerNameOf({ attributes, labels: [type = ""] }: HclBlock): string {
  return /^"?([\w-]+)/.exec(attributes.get("provider") ?? "")?.[1] ?? providerOf(type);
}

class Search {
  /** Those whose objects count through a call. */
  readonly called = new Set<Module>();
  private readonly findings = new Map<Module, Findings>();

  constructor(
    private readonly modules: Modules,
    private readonly shared: Shared,
  ) {}

  /** In a cycle of modules, which Terraform refuses, the inner call sees what has been found so far. */
  findingsOf(module: Module): Findings {
    const known = this.findings.get(module) ?? this.findingsOfOtherSide(module);
    if (known) return known;
    const findings: Findings = { files: [], premises: [], gaps: [], variables: new Set() };
    this.findings.set(module, findings);
    const literals = new Literals(module);
    for (const [address, all] of module.blocks) {
      const [only, override] = all;
      if (only && !override && this.addDeclared(module, only, literals, findings)) continue;
      const [found] = all.flatMap((each) => {
        const concern = this.concernOf(module, each.block);
        return concern ? { ...each, concern } : [];
      });
      if (!found) continue;
      const { keeps = () => true, providers, ...words } = found.concern;
      const texts = all.map(({ block, file }) => {
        const body = textOfBody(block, (name) => META_ARGUMENT.test(name) || (hasEffect(block, name) && keeps(name)));
        return `${headingOf(address, file)}\n${body}`;
      });
      const { content, variables } = this.modules.closureOf(
        module,
        texts.join("\n"),
        providers.map((name) => `provider.${name}`),
      );
      for (const name of variables) findings.variables.add(name);
      const sources = providers.map((name) => this.modules.providerSource(module, name));
      const source = { file: found.file.name, line: found.block.line };
      findings.gaps.push(gapOfFile(found.file, { ...words, source, content: [content, ...sources].join("\n") }));
    }
    if (findings.files.length === 0 && isSelfContained(module, module.paths, findings, this.modules))
      this.shared.gaps.set(module.files[0]?.body, { module, findings });
    return findings;
  }

  private findingsOfOtherSide(module: Module): Findings | undefined {
    const { files } = module;
    const { module: other, findings } = this.shared.gaps.get(files[0]?.body) ?? {};
    const isSame =
      other?.files.length === files.length &&
      other.files.every(({ file, body }, index) => body === files[index]?.body && file.root === files[index].file.root);
    if (!isSame || !findings || !isSelfContained(module, other.paths, findings, this.modules)) return undefined;
    const nameOf = (root: string): string => files.find(({ file }) => file.root === root)?.file.name ?? root;
    const own = {
      ...findings,
      gaps: findings.gaps.map((gap) => ({ ...gap, source: { file: nameOf(gap.root), line: gap.source.line } })),
    };
    this.findings.set(module, own);
    return own;
  }

  /** False if the block may be a gap all the same. */
  private addDeclared(
    module: Module,
    { block, file }: { block: HclBlock; file: OtherFile },
    literals: Literals,
    findings: Findings,
  ): boolean {
    const inner = block.type === "module" ? this.modules.calledBy(module, block) : undefined;
    if (!inner && !mayDeclareObjects(block)) return false;
    const [address, source] = [addressOf(block), { file: file.name, line: block.line }];
    const local = inner ? "kubernetes" : providerNameOf(block);
    const isOwnProvider = /\/(?:kubernetes|kubectl)$/.test(this.modules.providerSource(module, local));
    const objects = inner || !isOwnProvider ? undefined : declaredObjectsOf(block, literals);
    const files = inner
      ? this.findingsOf(inner).files.map((each) => ({
          ...each,
          root: file.root,
          via: { name: `${address}.${each.via?.name ?? ""}`, source },
        }))
      : objects && [{ name: file.name, root: file.root, text: "", objects, via: { name: address } }];
    if (!files?.length || findings.files.length + files.length > MAX_RESOURCES) return false;
    if (inner) this.called.add(inner);
    findings.files.push(...files);
    const chosen = ["provider", "providers"].map((name) => block.attributes.get(name) ?? "").join(" ");
    const gap = gapOfFile(file, {
      source,
      reason: `Terraform's ${address} has another provider than before, which may lead to another cluster`,
      hint: "Have a reviewer check the provider.",
      content: this.modules.closureOf(module, chosen, [`provider.${local}`]).content,
    });
    findings.premises.push({ ...gap, key: `${path.posix.dirname(file.root)} ${address}` });
    return !inner;
  }

  private concernOf(module: Module, block: HclBlock): Concern | undefined {
    if (block.type === "module") return this.concernOfCall(module, block);
    if (!["resource", "data", "removed"].includes(block.type)) return undefined;
    const [type = "", name = ""] = block.labels;
    const local = providerNameOf(block);
    const provider = this.modules.providerSource(module, local).split("/").at(-1) ?? "";
    const granting = grantingOf(block, provider, () => this.modules.closureOf(module, textOfBody(block)).content);
    if (!granting) return undefined;
    const chart = type === "helm_release" ? literalOf(block.attributes.get("chart")) : undefined;
    return {
      reason: `Terraform's ${addressOf(block)} ${granting.does}`,
      hint: mayDeclareObjects(block) || type.startsWith("kubernetes_config_map") ? PLAN_HINT : HINT,
      names: [`object:${type}/${name}`, ...(chart ? [`chart:${path.posix.basename(publicSource(chart))}`] : [])],
      keeps: (attribute) => granting.only?.test(attribute) ?? true,
      providers: [local],
    };
  }

  private concernOfCall(module: Module, call: HclBlock): Concern | undefined {
    // An override file changes a call without repeating its source.
    if (!call.attributes.has("source")) return undefined;
    const source = literalOf(call.attributes.get("source"));
    if (source !== undefined && HARMLESS_MODULE.test(source)) return undefined;
    const called = this.modules.calledBy(module, call);
    const inner = called && this.findingsOf(called);
    const isSpeltOut = inner?.files.length === 0 || (called !== undefined && this.called.has(called) && isSingle(call));
    if (inner?.gaps.length === 0 && isSpeltOut) return undefined;
    const providers = [...module.blocks.keys()].flatMap((address) => /^provider\.(.*)/.exec(address)?.[1] ?? []);
    const what = inner ? "a module that may grant access" : "a module that is not in the input";
    return {
      reason: `Terraform's ${addressOf(call)} calls ${what}${source ? `, ${publicSource(source)}` : ""}`,
      hint: inner ? PLAN_HINT : MODULE_HINT,
      names: [`object:module/${call.labels.join()}`, ...(source ? [`module:${publicSource(source)}`] : [])],
      keeps: (name) => inner?.variables.has(name) ?? true,
      providers: providers.filter(reachesClusters),
    };
  }

  /** A unit's module is named in the file, in one that it includes, or is the unit's own folder. */
  gapsOfUnit({ file, body }: ParsedFile): FoundGap[] {
    const folder = path.resolve(file.path, "..");
    const settings = body.blocks.find(({ type }) => type === "terraform");
    const source = literalOf(settings?.attributes.get("source"));
    const isPlain = settings?.blocks.length === 0 && body.blocks.every(({ type }) => type !== "generate");
    const local = isPlain && source?.startsWith(".") && this.modules.byFolder.get(path.resolve(folder, source));
    if (local && this.findingsOf(local).gaps.length + this.findingsOf(local).files.length === 0) return [];
    if (isPlain && HARMLESS_MODULE.test(publicSource(source ?? "").replace("tfr:///", ""))) return [];
    const read = (each: string): string => {
      const parsed = each.endsWith(".hcl") ? parse({ ...file, path: each }) : undefined;
      return parsed && "body" in parsed ? textOfBody(parsed.body) : contentOfFile(each);
    };
    const code = textOfBody(body);
    const named = new Set(code.match(/[\w.-]+\.(?:ya?ml|json|tfvars)\b/g));
    const around = filesAround(file, /^(?!\.).*\.(?:hcl|ya?ml|json|tfvars)$/).filter(
      (each) => each.endsWith(".hcl") || named.has(path.basename(each)),
    );
    return [
      gapOfFile(file, {
        reason: "Terragrunt applies a module that may grant access",
        hint: MODULE_HINT,
        names: source ? [`module:${publicSource(source)}`] : undefined,
        content: withReferredFiles(file, code, around, read),
      }),
    ];
  }
}

export function readTerraform(files: readonly OtherFile[], toolbox: Toolbox): OtherContent {
  const shared = sharedIn(toolbox);
  const results = files.map((file) => parse(file, shared.bodies));
  const parsed = results.filter((each) => "body" in each);
  const having = (name: RegExp): ParsedFile[] => parsed.filter(({ file }) => name.test(file.path));
  const modules = new Modules(having(/\.(?:tf|tofu)(?:\.json)?$/), having(VALUES));
  const search = new Search(modules, shared);
  const all = [...modules.byFolder.values()].map((module) => ({ module, ...search.findingsOf(module) }));
  const roots = all.filter(({ module }) => !search.called.has(module));
  return {
    // A module that nothing calls may yet be called from another repository.
    files: roots.flatMap(({ files: own }) =>
      own.map((file) => ({ ...file, isSpare: /(?:^|\/)modules\//.test(file.root ?? "") })),
    ),
    called: all.flatMap(({ module, files: own }) => (search.called.has(module) ? own : [])),
    premises: all.flatMap(({ premises }) => premises),
    gaps: [
      ...results.filter((each) => "reason" in each),
      ...all.flatMap(({ gaps }) => gaps),
      ...having(TERRAGRUNT).flatMap((unit) => search.gapsOfUnit(unit)),
    ],
  };
}
