/** Finds what could grant access in the files that are no manifests. */
import { accessSync, constants } from "node:fs";
import path from "node:path";
import type { FoundGap } from "@rolegraph/manifests";
import { groupBy } from "@rolegraph/rbac";
import { codeOf } from "../file-errors.ts";
import { DOCUMENTATION } from "./file-content.ts";
import { type Format, gapOfFile, type OtherFile } from "./format.ts";
import { languages } from "./languages.ts";
import { archives, encrypted } from "./packed.ts";
import { programs } from "./programs.ts";
import { scripts } from "./scripts.ts";
import { terraformState } from "./terraform/state.ts";
import { terraform } from "./terraform/terraform.ts";

const documentation: Format = { fileName: DOCUMENTATION, gapsOf: () => [] };

/** A file belongs to the first format that takes its name. The last takes any. */
const FORMATS: readonly Format[] = [
  documentation,
  terraform,
  terraformState,
  ...languages,
  encrypted,
  archives,
  programs,
  scripts,
];

function accessError({ path: file }: OtherFile): string | undefined {
  try {
    return void accessSync(file, constants.R_OK);
  } catch (error) {
    return codeOf(error) ?? "unknown error";
  }
}

export function gapsOfOtherFiles(files: readonly OtherFile[]): FoundGap[] {
  const byFormat = groupBy(files, (file) => FORMATS.find(({ fileName }) => fileName.test(path.basename(file.path))));
  return FORMATS.flatMap((format) => {
    const byError = groupBy(byFormat.get(format) ?? [], accessError);
    return [...byError].flatMap(([error, same]) => {
      if (error === undefined) return format.gapsOf(same);
      // A link to nothing holds nothing.
      if (error === "ENOENT" || format === documentation) return [];
      const reason = `this file could not be opened (${error})`;
      const hint = "Make it readable, or ignore the path in rolegraph.yaml.";
      return same.map((file) => gapOfFile(file, { type: "unreadable", reason, hint, content: file.root }));
    });
  });
}
