/** Source code. Only a program that imports a library for deploying to Kubernetes is a gap, or one that is run as a script. */
import path from "node:path";
import { contentOfFile, filesAround, filesAtPaths, headOf, inputFolderOf, withReferredFiles } from "./file-content.ts";
import { type Format, gapOfFile } from "./format.ts";
import { scripts } from "./scripts.ts";

/** Imports stand at the top. */
const HEAD_BYTES = 16 * 1024;
const TEST = /(?:[._-](?:test|spec)|Tests?|\.d)\.\w+$|^test_/;
const IMPORT = String.raw`^[ \t]*(?:(?:import|from|using|open|\} from)\b[^\n]{0,200}?|[^\n]{0,100}\brequire\(["']|(?:[\w.]+ )?"github\.com/[\w/.-]{0,100}?)`;

const LIBRARIES = Object.entries({
  cdk8s: String.raw`cdk8s|imports/k8s`,
  Pulumi: String.raw`[pP]ulumi[/_.-](?:[kK]ubernetes|[eE]ks)`,
  CDK: String.raw`aws[-_]eks|awseks|cdktf\S{0,20}provider[-_](?:kubernetes|helm)|eks-blueprints`,
}).map(([name, library]) => ({ name, pattern: new RegExp(`${IMPORT}(?:${library})`, "m") }));

const PROJECT_FILE = /^(?:Pulumi(?:\..+)?\.ya?ml|cdk8s\.yaml|cdk(?:tf|\.context)?\.json)$/;

function codeOf(file: string): string {
  const comment = file.endsWith(".py") ? /^\s*(?:#[^"'{]*)?$/ : /^\s*(?:\/\/(?:(?!\*\/)[^`$])*)?$/;
  return contentOfFile(file)
    .split(/\r?\n/)
    .filter((line) => !comment.test(line))
    .join("\n");
}

export const programs: Format = {
  fileName:
    /\.(?:[cm]?[jt]sx?|py|go|java|kt|scala|cs|fs|rb|rs|c|cc|cpp|h|hpp|php|swift|lua|exs?|proto|rego|sql|vue|svelte|s?css|snap|golden)$/,
  gapsOf(all) {
    const files = all.filter((file) => !TEST.test(path.basename(file.path)));
    return files.flatMap((file) => {
      const head = headOf(file.path, HEAD_BYTES).toString("latin1");
      const library = /cdk|ulumi|eks|k8s/.test(head) && LIBRARIES.find(({ pattern }) => pattern.test(head));
      if (!library) return head.startsWith("#!") || file.path.endsWith(".py") ? scripts.gapsOf([file]) : [];
      const project = filesAround(file, PROJECT_FILE);
      const home = path.dirname(project[0] ?? path.resolve(file.path));
      // Any file of the project may call this one, or be imported without a path.
      const sources = filesAtPaths([`./*${path.extname(file.path)}`], home, inputFolderOf(file)).filter(
        (each) => !TEST.test(path.basename(each)),
      );
      return gapOfFile(file, {
        reason: `this ${library.name} program is not run`,
        hint: "Give the manifests that it generates, or ignore the path in rolegraph.yaml.",
        content: withReferredFiles(file, codeOf(file.path), [...project, ...sources], codeOf),
      });
    });
  },
};
