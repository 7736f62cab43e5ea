import { hasGrantingResource } from "@rolegraph/manifests";
import { digestOfFile, textOf } from "../file-content.ts";
import { type Format, gapOfFile } from "../format.ts";

export const terraformState: Format = {
  fileName: /\.tfstate$/,
  gapsOf: (files) =>
    files.flatMap((file) => {
      const text = textOf(file.path);
      if (text !== undefined && !hasGrantingResource(text)) return [];
      return gapOfFile(file, {
        reason: "this Terraform state may have resources that grant access",
        hint: "Give the cluster or a snapshot of it, or ignore the path in rolegraph.yaml.",
        content: digestOfFile(file.path),
      });
    }),
};
