/** Terraform, OpenTofu and Terragrunt: a gap for each block that could grant access. */
import path from "node:path";
import type { FoundGap } from "@rolegraph/manifests";
import { contentOfFile, digestOfFile, filesAround, textOf, withReferredFiles } from "../file-content.ts";
import { type Format, gapOfFile, type OtherFile } from "../format.ts";
import { parseHclJson } from "./hcl-json.ts";
import { type HclBlock, HclError, literalOf, parseHcl, textOfBody } from "./hcl.ts";
import { addressOf, hasEffect, headingOf, type Module, Modules, type ParsedFile } from "./modules.ts";
import { grantingOf, HARMLESS_MODULE, providerOf, reachesClusters } from "./resources.ts";

const VALUES = /\.tfvars(?:\.json)?$/;
const TERRAGRUNT = /terragrunt(?:\.stack)?\.hcl$/;
const META_ARGUMENT = /^(?:source|version|count|for_each|providers?)$/;
const HINT = "Review it by hand, or give the cluster or a snapshot of it.";
const MODULE_HINT = "Review the module. If it grants nothing, ignore it in rolegraph.yaml.";

/** A module's gaps, and the variables that they depend on. */
interface Findings {
  readonly gaps: FoundGap[];
  readonly variables: Set<string>;
}

/** The parts of a block that bear on access, and how to speak of it. */
type Concern = Pick<FoundGap, "reason" | "hint" | "names"> & {
  readonly keeps?: (name: string) => boolean;
  readonly providers: readonly string[];
};

function parse(file: OtherFile): ParsedFile | FoundGap {
  const text = textOf(file.path);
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
    return { file, body: file.path.endsWith(".json") ? parseHclJson(text, VALUES.test(file.path)) : parseHcl(text) };
  } catch (error) {
    if (error instanceof HclError) return unreadable("this Terraform file could not be parsed", error.line);
    throw error;
  }
}

/** Without the query and the user, either of which may hold a token. */
function publicSource(source: string): string {
  return source.replace(/\?.*/, "").replace(/\/\/[^/]*@/, "//");
}

class Search {
  private readonly findings = new Map<Module, Findings>();

  constructor(private readonly modules: Modules) {}

  /** In a cycle of modules, which Terraform refuses, the inner call sees what has been found so far. */
  findingsOf(module: Module): Findings {
    const known = this.findings.get(module);
    if (known) return known;
    const findings: Findings = { gaps: [], variables: new Set() };
    this.findings.set(module, findings);
    for (const [address, all] of module.blocks) {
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
    return findings;
  }

  private concernOf(module: Module, block: HclBlock): Concern | undefined {
    if (block.type === "module") return this.concernOfCall(module, block);
    if (!["resource", "data", "removed"].includes(block.type)) return undefined;
    const [type = "", name = ""] = block.labels;
    const local = /^"?([\w-]+)/.exec(block.attributes.get("provider") ?? "")?.[1] ?? providerOf(type);
    const provider = this.modules.providerSource(module, local).split("/").at(-1) ?? "";
    const granting = grantingOf(block, provider, () => this.modules.closureOf(module, textOfBody(block)).content);
    if (!granting) return undefined;
    const chart = type === "helm_release" ? literalOf(block.attributes.get("chart")) : undefined;
    return {
      reason: `Terraform's ${addressOf(block)} ${granting.does}`,
      hint: HINT,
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
    if (inner?.gaps.length === 0) return undefined;
    const providers = [...module.blocks.keys()].flatMap((address) => /^provider\.(.*)/.exec(address)?.[1] ?? []);
    const what = inner ? "a module that may grant access" : "a module that is not in the input";
    return {
      reason: `Terraform's ${addressOf(call)} calls ${what}${source ? `, ${publicSource(source)}` : ""}`,
      hint: inner ? HINT : MODULE_HINT,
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
    if (local && this.findingsOf(local).gaps.length === 0) return [];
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

export const terraform: Format = {
  fileName: /\.(?:tf|tofu|tfvars)(?:\.json)?$|^terragrunt(?:\.stack)?\.hcl$/,
  gapsOf(files) {
    const results = files.map(parse);
    const parsed = results.filter((each) => "body" in each);
    const having = (name: RegExp): ParsedFile[] => parsed.filter(({ file }) => name.test(file.path));
    const modules = new Modules(having(/\.(?:tf|tofu)(?:\.json)?$/), having(VALUES));
    const search = new Search(modules);
    return [
      ...results.filter((each) => "reason" in each),
      ...[...modules.byFolder.values()].flatMap((module) => search.findingsOf(module).gaps),
      ...having(TERRAGRUNT).flatMap((unit) => search.gapsOfUnit(unit)),
    ];
  },
};
