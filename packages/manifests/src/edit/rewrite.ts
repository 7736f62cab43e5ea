/** Makes operations in a repository: in the object's own text or, where a tool builds it, as a patch for that tool. */
import { formatRef, getOrCreate, RBAC_GROUP, type SourceLocation } from "@rolegraph/rbac";
import { dig, textAt } from "../text/document.ts";
import { toYaml } from "../write.ts";
import { valueSwitchingOff } from "./chart-values.ts";
import { appending, EditedFile, setting } from "./edited-file.ts";
import { jsonPatchOf, type Operation } from "./operation.ts";

export interface ChangedFile {
  readonly name: string;
  /** Absent for a new file. */
  readonly before?: string;
  readonly after: string;
}

export interface Rewritten {
  readonly files: readonly ChangedFile[];
  /** The operations that no text could take, each with what to do instead. */
  readonly unmade: readonly { readonly operation: Operation; readonly instead: string }[];
}

const KUSTOMIZATIONS = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const NEW_OBJECTS = "rolegraph-fixes.yaml";
const IS_TEMPLATE = /(?:^|\/)templates\/|\.tgz\b/;

const folderOf = (file: string): string => file.replace(/\/?[^/]*$/, "");
const within = (folder: string, name: string): string => (/^\.?$/.test(folder) ? name : `${folder}/${name}`);

/** An entry of kustomize's `patches`, and its text in block style. */
function kustomizePatchOf(operation: Operation, isNamespaced: boolean): [entry: object, block: string] {
  const { kind, name, namespace } = operation.object;
  // In a target, a name is a regular expression.
  const target = {
    kind,
    name: name.replace(/[^\w:-]/g, "\\$&"),
    ...(isNamespaced && namespace !== undefined && { namespace }),
  };
  const head = { apiVersion: kind === "Namespace" ? "v1" : `${RBAC_GROUP}/v1`, kind };
  const patch = toYaml(
    jsonPatchOf(operation) ??
      (operation.op === "label"
        ? { ...head, metadata: { name, labels: { [operation.key]: operation.value } } }
        : { $patch: "delete", ...head, metadata: { name } }),
    2,
  );
  return [{ target, patch }, `${toYaml({ target })}patch: |\n${patch.replace(/^(?=.)/gm, "  ")}`];
}

class Rewriter {
  private readonly files = new Map<string, EditedFile | undefined>();
  private readonly created = new Set<string>();

  constructor(private readonly read: (file: string) => string | undefined) {}

  changed(): ChangedFile[] {
    return [...this.files].flatMap(([name, file]) =>
      file && file.text !== file.original
        ? { name, before: this.created.has(name) ? undefined : file.original, after: file.text }
        : [],
    );
  }

  /** Undefined once it is made. Otherwise what to do instead. */
  make(operation: Operation, source: SourceLocation): string | undefined {
    const { file, line, via } = source;
    const [, overlay] = /^the overlay (.*)/.exec(via?.name ?? "") ?? [];
    const [, kind, namespace, name] = /^(HelmRelease|Kustomization) (?:(.*)\/)?(.*)/.exec(via?.name ?? "") ?? [];
    const own = this.open(file);
    const isGenerated = /#.*DO NOT EDIT/s.test(own?.original.slice(0, 500) ?? "");
    const inPlace = (): boolean =>
      own !== undefined &&
      !IS_TEMPLATE.test(file) &&
      (operation.op === "create" ? (own.add(operation.manifest), true) : own.make(operation, line));
    let isMade: boolean;
    if (overlay !== undefined) isMade = this.inOverlay(operation, overlay);
    else if (isGenerated && this.inOverlay(operation, folderOf(file))) isMade = true;
    else if (kind === undefined || !via?.source)
      isMade = inPlace() || (!via && !IS_TEMPLATE.test(file) && this.inOverlay(operation, folderOf(file)));
    else {
      const [deployer, holder] = [{ kind, name, namespace }, this.open(via.source.file)];
      const path = textAt(holder?.valueOf(deployer, via.source.line), "spec", "path")?.replace(/^\.\/|\/$/g, "");
      // A file outside the folder that Flux builds may be shared with other clusters.
      const isOwn = kind === "Kustomization" && `/${file}`.includes(`/${path ?? ""}/`.replace(/^\/\.?\/$/, "/"));
      isMade = (isOwn && inPlace()) || this.inDeployer(operation, source, deployer, via.source);
    }
    return isMade ? undefined : this.insteadOf(operation, source);
  }

  private open(name: string): EditedFile | undefined {
    return getOrCreate(this.files, name, () => {
      const text = this.read(name);
      return text === undefined ? undefined : new EditedFile(text);
    });
  }

  private valueFor(operation: Operation, { file, line }: SourceLocation): string | undefined {
    const isOff = operation.op === "label" && operation.value === undefined && IS_TEMPLATE.test(file);
    return isOff ? valueSwitchingOff(this.open(file)?.original ?? "", line, operation.key) : undefined;
  }

  private inOverlay(operation: Operation, folder: string): boolean {
    const name = KUSTOMIZATIONS.map((each) => within(folder, each)).find((each) => this.open(each));
    const kustomization = name === undefined ? undefined : this.open(name);
    if (!kustomization) return false;
    const line = kustomization.original.split("\n").findIndex((each) => /^["{\w]/.test(each)) + 1;
    const edit = (key: string, item: (value: unknown) => [unknown, string?]): boolean =>
      kustomization.edit({ kind: "Kustomization" }, line, (value) => [appending(value, [key], ...item(value))]);
    if (operation.op === "create") {
      const file = within(folder, NEW_OBJECTS);
      if (!this.open(file)) {
        if (!edit("resources", () => [NEW_OBJECTS])) return false;
        this.files.set(file, new EditedFile(""));
        this.created.add(file);
      }
      this.open(file)?.add(operation.manifest);
      return true;
    }
    // Patches run before the overlay gives its own namespace, prefix and suffix.
    const value = kustomization.valueOf({ kind: "Kustomization" }, line);
    const [prefix = "", suffix = "", home] = ["namePrefix", "nameSuffix", "namespace"].map((key) => textAt(value, key));
    const bare = (each: string): string =>
      each.startsWith(prefix) && each.endsWith(suffix) ? each.slice(prefix.length, each.length - suffix.length) : each;
    if (
      home !== undefined &&
      (operation.op === "move" || (operation.op === "subject" && operation.namespace !== undefined))
    )
      return false;
    const early: Operation = {
      ...operation,
      object: { ...operation.object, name: bare(operation.object.name) },
      ...(operation.op === "rebind" && { name: bare(operation.name) }),
      ...(operation.op === "subject" &&
        operation.subject.kind === "ServiceAccount" && {
          subject: { ...operation.subject, name: bare(operation.subject.name) },
        }),
    };
    return edit("patches", () => kustomizePatchOf(early, home === undefined));
  }

  private inDeployer(
    operation: Operation,
    source: SourceLocation,
    deployer: { kind: string; name?: string; namespace?: string },
    at: SourceLocation,
  ): boolean {
    const holder = this.open(at.file);
    if (!holder) return false;
    if (operation.op === "create") return (holder.add(operation.manifest), true);
    const key = this.valueFor(operation, source);
    return holder.edit(deployer, at.line, (value) => {
      if (key !== undefined && deployer.kind === "HelmRelease")
        return [setting(value, ["spec", "values", ...key.split(".")], false)];
      // A chart mostly leaves the namespace out, and Flux sets its target namespace after the patches.
      const [entry, block] = kustomizePatchOf(
        operation,
        deployer.kind === "Kustomization" && !dig(value, "spec", "targetNamespace"),
      );
      if (deployer.kind === "Kustomization") return [appending(value, ["spec", "patches"], entry, block)];
      const renderer = `kustomize:\n  patches:\n    - ${block.trimEnd().replaceAll("\n", "\n      ")}`;
      return [appending(value, ["spec", "postRenderers"], { kustomize: { patches: [entry] } }, renderer)];
    });
  }

  private insteadOf(operation: Operation, source: SourceLocation): string {
    const [what, key] = [formatRef(operation.object), this.valueFor(operation, source)];
    if (key !== undefined) return `Install the chart with --set ${key}=false.`;
    if (operation.op === "create") return `Deploy ${what} beside it:\n${toYaml(operation.manifest, 3).trimEnd()}`;
    return IS_TEMPLATE.test(source.file)
      ? `A chart writes ${what}. Give helm a post-renderer that runs kustomize with:\npatches:\n  - ${kustomizePatchOf(operation, false)[1].trimEnd().replaceAll("\n", "\n    ")}`
      : `Edit ${what} by hand: its text in ${source.file} is not what is deployed, cannot be edited safely, or lies in a document of over 1 MiB.`;
  }
}

/** `read` gives a file's text, or undefined. `placesOf` gives every place that defines an operation's object. */
export function rewrite(
  operations: readonly Operation[],
  read: (file: string) => string | undefined,
  placesOf = ({ object }: Operation): readonly SourceLocation[] => (object.source ? [object.source] : []),
): Rewritten {
  const rewriter = new Rewriter(read);
  const unmade = operations.flatMap((operation) =>
    placesOf(operation).flatMap((source) => {
      const instead = rewriter.make(operation, source);
      return instead === undefined ? [] : { operation, instead };
    }),
  );
  return { files: rewriter.changed(), unmade };
}
