/** The folders of Terraform files, and what each expression in them depends on. */
import path from "node:path";
import { append, compareText, getOrCreate } from "@rolegraph/rbac";
import { contentOfFiles, filesAtPaths, inputFolderOf, pathsIn } from "../file-content.ts";
import type { OtherFile } from "../format.ts";
import { type HclBlock, type HclBody, literalOf, textOfBody } from "./hcl.ts";

export interface ParsedFile {
  readonly file: OtherFile;
  readonly body: HclBody;
}

export interface Module {
  readonly folder: string;
  readonly input: string;
  readonly files: ParsedFile[];
  /** The words of its expressions so far that may be paths. */
  readonly paths: Set<string>;
  /** By address, such as `var.team`. An override file, or a provider's alias, gives an address a further block. */
  readonly blocks: Map<string, { readonly block: HclBlock; readonly file: OtherFile }[]>;
}

/** A text with all that it refers to. */
export interface Closure {
  readonly content: string;
  /** Those of the module's own variables that it depends on. */
  readonly variables: readonly string[];
}

/** What one address stands for. */
interface Definition {
  readonly text: string;
  readonly refersTo: readonly (readonly [Module, string])[];
}

const REFERENCE =
  /(?<![\w-])(?=((?:data\s*\.\s*|ephemeral\s*\.\s*)?[a-zA-Z_][\w-]*\s*\.\s*[\p{L}_][\p{L}\d_-]*)(?:\s*\.\s*([\w-]+))?)/gu;
/** After an address: with the tags, which say nothing about access unless an expression reads them. */
const WITH_TAGS = " with tags";

export function addressOf({ type, labels }: HclBlock): string {
  return [...(type === "resource" ? [] : [type === "variable" ? "var" : type]), ...labels].join(".");
}

/** Whether an attribute or a nested block can change what the block does. */
export function hasEffect({ type }: HclBlock, name: string): boolean {
  if (type === "variable") return name === "default" || name === "type" || name === "nullable";
  if (type === "output") return name === "value";
  return (
    name !== "depends_on" && name !== "default_tags" && !(type === "resource" && /^(?:tags|timeouts?)$/.test(name))
  );
}

export class Modules {
  readonly byFolder = new Map<string, Module>();
  /** The values that tfvars files give, by variable. */
  private readonly values = new Map<string, ParsedFile[]>();
  private readonly definitions = new Map<Module, Map<string, Definition>>();

  constructor(code: readonly ParsedFile[], values: readonly ParsedFile[]) {
    for (const parsed of code) this.add(parsed);
    for (const parsed of values) for (const name of parsed.body.attributes.keys()) append(this.values, name, parsed);
  }

  private add(parsed: ParsedFile): void {
    const { file, body } = parsed;
    const folder = path.resolve(path.dirname(file.path));
    const module = getOrCreate(this.byFolder, folder, (): Module => {
      return { folder, input: inputFolderOf(file), files: [], paths: new Set(), blocks: new Map() };
    });
    module.files.push(parsed);
    const addEach = (prefix: string, block: HclBlock): void => {
      for (const [name, value] of block.attributes) {
        const attributes = new Map([["value", value]]);
        append(module.blocks, `${prefix}.${name}`, { block: { ...block, attributes, blocks: [] }, file });
      }
    };
    for (const block of body.blocks) {
      if (block.type === "locals") addEach("local", block);
      else if (block.type !== "terraform") append(module.blocks, addressOf(block), { block, file });
      else for (const each of block.blocks) if (each.type === "required_providers") addEach("required", each);
    }
  }

  hasValueFor(variable: string): boolean {
    return this.values.has(variable);
  }

  /** The source that the module requires for a provider's local name. */
  providerSource(module: Module, name: string): string {
    const value = module.blocks.get(`required.${name}`)?.at(-1)?.block.attributes.get("value") ?? "";
    return /\bsource"?[=:]"([^"]*)"/.exec(value)?.[1] ?? `hashicorp/${name}`;
  }

  /** The module that a call names, if it is in the input. */
  calledBy(module: Module, call: HclBody): Module | undefined {
    const source = literalOf(call.attributes.get("source")) ?? "";
    return /^\.\.?(?:\/|$)/.test(source) ? this.byFolder.get(path.resolve(module.folder, source)) : undefined;
  }

  closureOf(module: Module, text: string, addresses: readonly string[] = []): Closure {
    const own = this.definitionOf(module, text);
    const [seen, variables] = [new Set<Definition>(), [] as string[]];
    const queue = [...own.refersTo, ...addresses.map((address) => [module, address] as const)];
    for (const [owner, address] of queue) {
      const definition = this.lookUp(owner, address);
      if (seen.has(definition)) continue;
      seen.add(definition);
      if (owner === module && address.startsWith("var.")) variables.push(address.slice("var.".length));
      queue.push(...definition.refersTo);
    }
    const texts = [...seen].flatMap((each) => each.text || []).sort(compareText);
    return { content: [own.text, ...texts].join("\n"), variables };
  }

  private definitionOf(module: Module, text: string): Definition {
    const refersTo: [Module, string][] = [];
    for (const [, spelt = "", attribute] of text.matchAll(REFERENCE)) {
      const address = spelt.replace(/\s/g, "");
      const blocks = module.blocks.get(address) ?? [];
      const readsTags = blocks[0]?.block.type === "resource" && (attribute ?? "tags").startsWith("tags");
      if (blocks.length > 0 || address.startsWith("var."))
        refersTo.push([module, address + (readsTags ? WITH_TAGS : "")]);
      for (const { block } of address.startsWith("module.") ? blocks : []) {
        const called = this.calledBy(module, block);
        for (const output of called?.blocks.keys() ?? [])
          if (called && (attribute ? output === `output.${attribute}` : output.startsWith("output.")))
            refersTo.push([called, output]);
      }
    }
    const strings = text.replace(/^source="[^.].*/m, "").match(/"(?:\$\{[^{}\n]*\}|[^"\\\n]|\\.)*"|<<[^]*/g) ?? [];
    // A chart or a set of files may be a folder that is named without a slash.
    const folders = [...text.matchAll(/(?:\b(?:chart|path)=|fileset\()"([\w-]+)"/g)].map(([, name]) => `./${name}`);
    if (/fileset\((?:path\.\w+|"\$\{path\.\w+\}\/?"|"\."),(?!"[^"]*\.\w+")/.test(text)) folders.push("./*");
    const named = [...strings, ...folders].join(" ").replace(/\$\{(?!path\.)[^{}\n]*?"([^"\n]*)"/g, " $1 ${");
    const paths = /[/.]/.test(named) ? pathsIn(named) : [];
    for (const each of paths) module.paths.add(each);
    const files = filesAtPaths(paths, module.folder, module.input);
    return { text: files.length > 0 ? `${text}\n${contentOfFiles(files, module.folder)}` : text, refersTo };
  }

  private lookUp(module: Module, key: string): Definition {
    const known = getOrCreate(this.definitions, module, () => new Map<string, Definition>());
    return getOrCreate(known, key, () => {
      const address = key.replace(WITH_TAGS, "");
      const texts = (module.blocks.get(address) ?? []).map(({ block, file }) => {
        const body = textOfBody(block, (name) => key !== address || hasEffect(block, name));
        return `${headingOf(address, file)}\n${body}`;
      });
      if (address.startsWith("var.")) texts.push(...this.valuesOf(module, address.slice("var.".length)));
      return this.definitionOf(module, texts.join("\n"));
    });
  }

  /** Any tfvars file can be given with -var-file, but one that Terraform loads by itself belongs to its own folder. */
  private valuesOf({ folder }: Module, name: string): string[] {
    return (this.values.get(name) ?? []).flatMap(({ file, body }) => {
      const home = path.resolve(file.path, "..");
      const isAutomatic = /^terraform\.tfvars|\.auto\.tfvars/.test(path.basename(file.path));
      if (home !== folder && isAutomatic && this.byFolder.has(home)) return [];
      return `${name} in ${path.relative(folder, file.path).replaceAll(/[/\\.]/g, " ")}=${body.attributes.get(name) ?? ""}`;
    });
  }
}

/** Without dots, so that it refers to nothing. The file matters only where one takes precedence over another. */
export function headingOf(address: string, { path: file }: OtherFile): string {
  const name = path.basename(file);
  return (/(?:^|_)override\.|\.tofu/.test(name) ? `${address} in ${name}` : address).replaceAll(".", " ");
}
