/** Changed files as one patch. */
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { ChangedFile } from "./rewrite.ts";

/** Without git's own header lines, with which `git apply` would take paths from the top of the repository and not from the current folder. */
export function patchOf(files: readonly ChangedFile[]): string {
  return files
    .map(({ name, before, after }) =>
      createTwoFilesPatch(
        before === undefined ? "/dev/null" : `a/${name}`,
        `b/${name}`,
        before ?? "",
        after,
        undefined,
        undefined,
        {
          context: 3,
          headerOptions: FILE_HEADERS_ONLY,
        },
      ),
    )
    .join("");
}
