/** Configuration languages. What they compute cannot be told from their text, so a whole file is a gap. */
import { contentOfFile, filesAround, textOf, withReferredFiles } from "./file-content.ts";
import { type Format, gapOfFile } from "./format.ts";

interface Language {
  readonly name: string;
  readonly fileName: RegExp;
  /** Prints its manifests. */
  readonly command: string;
  /** How a line of comment starts. */
  readonly comment?: RegExp;
  /** Files in or above a program's folder that it reads without naming them. */
  readonly settings?: RegExp;
  /** For a language that is mostly used for other things: it counts if any of its files has this. */
  readonly sign?: RegExp;
}

/** Strings that span lines, in which a line may look like a comment. */
const LONG_STRING = /\|\|\||"""|''/;

function language({ name, fileName, command, comment, settings, sign }: Language): Format {
  const codeOf = (file: string): string => {
    const text = contentOfFile(file);
    if (!comment || !fileName.test(file) || LONG_STRING.test(text)) return text;
    // A line with a quote or the end of a block comment could close what an earlier line opened.
    const isComment = (line: string): boolean => comment.test(line) && !/["'].*[,;+})\]]|\*\/|-\}|\$\{/.test(line);
    return text
      .split(/\r?\n/)
      .filter((line) => line.trim() !== "" && !isComment(line.trim()))
      .join("\n");
  };
  return {
    fileName,
    gapsOf: (files) =>
      sign && !files.some(({ path }) => sign.test(textOf(path) ?? ""))
        ? []
        : files.map((file) =>
            gapOfFile(file, {
              reason: `${name} is not evaluated`,
              hint: `Give the output of ${command} with -f -, or ignore the path in rolegraph.yaml.`,
              content: withReferredFiles(file, codeOf(file.path), settings ? filesAround(file, settings) : [], codeOf),
            }),
          ),
  };
}

const LANGUAGES: readonly Language[] = [
  {
    name: "jsonnet",
    fileName: /\.(?:jsonnet|libsonnet)$/,
    command: "jsonnet or tk show",
    comment: /^(?:\/\/|#)/,
    settings: /^(?:jsonnetfile(?:\.lock)?\.json|chartfile\.yaml|spec\.json)$/,
  },
  { name: "CUE", fileName: /\.cue$/, command: "cue export or timoni build", comment: /^\/\// },
  {
    name: "a helmfile template",
    fileName: /(?:^helmfile.*|\.ya?ml)\.gotmpl$/,
    command: "helmfile template",
    settings: /^(?:environments?|helmfile\.lock)$/,
  },
  { name: "Dhall", fileName: /\.dhall$/, command: "dhall-to-yaml", comment: /^--/ },
  { name: "KCL", fileName: /\.k$/, command: "kcl run", comment: /^#/, settings: /^kcl\.(?:mod|yaml)$/ },
  {
    name: "Pkl",
    fileName: /\.pkl$/,
    command: "pkl eval",
    comment: /^\/\//,
    settings: /^PklProject$/,
    sign: /k8s|kubernetes|apiVersion/i,
  },
  { name: "Nickel", fileName: /\.ncl$/, command: "nickel export", comment: /^#/, sign: /k8s|kubernetes|apiVersion/i },
  {
    name: "Starlark",
    fileName: /\.(?:star|sky)$/,
    command: "ytt",
    comment: /^#/,
    sign: /@ytt:|apiVersion|rbac|RoleBinding|roleRef|subjects/,
  },
  {
    name: "Nix",
    fileName: /\.nix$/,
    command: "the build",
    comment: /^#/,
    sign: /kubenix|nixidy|kubernetes\.(?:resources|helm|objects)|rbac\.authorization|[rR]oleBinding|autoDeployCharts|(?:k3s|rke2)\.manifests/,
  },
  {
    name: "Bicep",
    fileName: /\.bicep(?:param)?$/,
    command: "the deployment",
    comment: /^\/\//,
    sign: /rbac\.authorization|ContainerService\/managedClusters|KubernetesConfiguration/,
  },
];

export const languages: readonly Format[] = LANGUAGES.map(language);
