/** Scripts, Makefiles, templates, and text of any other name. */
import path from "node:path";
import {
  commandsOf,
  decodeText,
  type FoundGap,
  holdsGrantingManifest,
  runsGrantingCommand,
} from "@rolegraph/manifests";
import { isEncrypted, encrypted } from "./packed.ts";
import {
  contentOfFile,
  digestOfFile,
  filesAround,
  headOf,
  piecesOf,
  textOf,
  withReferredFiles,
} from "./file-content.ts";
import { type Format, gapOfFile, type OtherFile } from "./format.ts";

const MAKEFILE = /^(?:GNU)?makefile|\.mk$|^\.?justfile$|\.just$/i;
const PROSE = /\.(?:txt|log|out|csv|tsv|patch|diff)$/i;
const CALLER = /\.(?:(?:ba)?sh|ps1|mk|just)$|^(?:make|just|jenkins)file$/i;
const CI_FILES = /^\.(?:github|circleci|gitlab-ci\.yml)$|^Taskfile\.ya?ml$/;
const ENVIRONMENT_FILE = /^\.env(?:rc|\..+)?$|\.env$/;
const ANSIBLE_VARIABLES = /^(?:group_vars|host_vars|vars|defaults)$/;

function grants(text: string): boolean {
  return runsGrantingCommand(text) || holdsGrantingManifest(commandsOf(text));
}

/** Of a Makefile, the rules that grant, and all that is no rule. */
function grantingRules(code: string): string {
  const parts = code.split(/\n(?=\S)/);
  const isRule = (part: string): boolean => /^[^\n=]*:(?!:?=)[^\n=]*(?:\n|$)/.test(part);
  const kept = parts.filter((part) => !isRule(part) || grants(part) || /\$\(eval|\b(?:MAKE|make|just)\b/.test(part));
  return kept.some((part) => isRule(part) && grants(part)) && !kept.some((part) => !isRule(part) && grants(part))
    ? kept.join("\n")
    : code;
}

/** The lines of the .env files around that set a variable which the text uses. */
function environmentOf(file: OtherFile, text: string): string[] {
  const words = new Set(text.match(/\w+/g));
  return filesAround(file, ENVIRONMENT_FILE).flatMap((each) =>
    (textOf(each) ?? "").split("\n").flatMap((line) => {
      const name = /^\s*(?:export\s+)?(\w+)\s*=/.exec(line)?.[1];
      return name !== undefined && words.has(name) ? `${path.basename(each)} ${line}` : [];
    }),
  );
}

/** Of the files that a script names, source code decides nothing, and plain manifests are analysed themselves. */
function contentForScript(file: string): string {
  if (
    !/(?:^[^.]*|\.(?:ya?ml|json|txt|csv|list|env|properties|conf|ini|toml|(?:ba)?sh|mk|ps1|j2|t(?:m)?pl|tgz))$/.test(
      path.basename(file),
    )
  )
    return "";
  const content = contentOfFile(file);
  const isPlainManifest =
    /\bapiVersion"?:/.test(content) && /\bkind"?:/.test(content) && !holdsGrantingManifest(content);
  return isPlainManifest ? "" : content;
}

/** The lines of scripts and CI workflows that run the file, whose arguments may name who is bound. */
function callsOf(file: OtherFile, others: readonly OtherFile[]): string[] {
  const name = path.basename(file.path);
  const isCall = (line: string): boolean =>
    MAKEFILE.test(name)
      ? /\b(?:make|just)\s.*\w=/.test(line)
      : line.includes(`/${name} `) || line.includes(`sh ${name} `);
  const callers = others.flatMap((each) => (each !== file && CALLER.test(path.basename(each.path)) ? each.path : []));
  return [...callers, ...filesAround(file, CI_FILES)]
    .flatMap((each) =>
      commandsOf(textOf(each) ?? "")
        .split("\n")
        .filter(isCall),
    )
    .map((line) => line.trim())
    .sort();
}

function gapsOfText(file: OtherFile, others: readonly OtherFile[]): FoundGap[] {
  const name = path.basename(file.path);
  const head = headOf(file.path, 1024);
  if (isEncrypted(head)) return /\.(?:ya?ml|json|tf|tfvars)\./.test(name) ? encrypted.gapsOf([file]) : [];
  if (decodeText(head).includes("\0")) return [];
  let [runs, holds] = [false, false];
  for (const piece of piecesOf(file.path)) {
    const text = decodeText(piece);
    runs ||= !PROSE.test(name) && runsGrantingCommand(text);
    holds ||= holdsGrantingManifest(commandsOf(text));
  }
  if (!runs && !holds) return [];
  const text = textOf(file.path);
  const commands = text === undefined ? digestOfFile(file.path) : commandsOf(text);
  const code = MAKEFILE.test(name) ? grantingRules(commands) : commands;
  const settings = /\.(?:j2|jinja2?)$/.test(name) ? filesAround(file, ANSIBLE_VARIABLES) : [];
  const line = (text ?? "").split("\n").findIndex((each) => runs && runsGrantingCommand(each)) + 1 || 1;
  return [
    gapOfFile(file, {
      source: { file: file.name, line },
      reason: runs
        ? "this script creates roles or bindings, or installs manifests or charts"
        : "this file holds manifests that grant access, and is no .yaml or .json file",
      hint: runs
        ? "Keep what it applies as manifests, or ignore the path in rolegraph.yaml."
        : "Give the file, rendered if it is a template, with -f, or ignore the path in rolegraph.yaml.",
      content: [
        withReferredFiles(file, code, settings, contentForScript),
        ...environmentOf(file, code),
        ...(runs ? callsOf(file, others) : []),
      ].join("\n"),
    }),
  ];
}

export const scripts: Format = { fileName: /^/, gapsOf: (files) => files.flatMap((file) => gapsOfText(file, files)) };
