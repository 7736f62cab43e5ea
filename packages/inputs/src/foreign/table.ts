/** Finds what could grant access in the files that are no manifests. */
import { accessSync, constants } from "node:fs";
import path from "node:path";
import { groupBy } from "@rolegraph/rbac";
import { storedPathOf } from "../disk.ts";
import { codeOf } from "../file-errors.ts";
import type { Toolbox } from "../toolbox.ts";
import { DOCUMENTATION } from "./file-content.ts";
import { type Format, gapOfFile, type OtherContent, type OtherFile } from "./format.ts";
import { languages } from "./languages.ts";
import { archives, encrypted } from "./packed.ts";
import { programs } from "./programs.ts";
import { scripts } from "./scripts.ts";
import { readTerraform, TERRAFORM_FILE } from "./terraform/terraform.ts";

const documentation: Format = { fileName: DOCUMENTATION, gapsOf: () => [] };

const terraform: Format = { fileName: TERRAFORM_FILE, gapsOf: () => [] };

/** A file belongs to the first format that takes its name. The last takes any. */
const FORMATS: readonly Format[] = [documentation, terraform, ...languages, encrypted, archives, programs, scripts];

function accessError({ path: file }: OtherFile): string | undefined {
  try {
    return void accessSync(storedPathOf(file), constants.R_OK);
  } catch (error) {
    return codeOf(error) ?? "unknown error";
  }
}

export function readOtherFiles(files: readonly OtherFile[], toolbox: Toolbox): OtherContent {
  const byFormat = groupBy(files, (file) => FORMATS.find(({ fileName }) => fileName.test(path.basename(file.path))));
  const declared = readTerraform(byFormat.get(terraform) ?? [], toolbox);
  const gaps = FORMATS.flatMap((format) => {
    const byError = groupBy(format === terraform ? [] : (byFormat.get(format) ?? []), accessError);
    return [...byError].flatMap(([error, same]) => {
      if (error === undefined) return format.gapsOf(same);
      // A link to nothing holds nothing.
      if (error === "ENOENT" || format === documentation) return [];
      const reason = `this file could not be opened (${error})`;
      const hint = "Make it readable, or ignore the path in rolegraph.yaml.";
      return same.map((file) => gapOfFile(file, { type: "unreadable", reason, hint, content: file.root }));
    });
  });
  return { ...declared, gaps: [...declared.gaps, ...gaps] };
}
