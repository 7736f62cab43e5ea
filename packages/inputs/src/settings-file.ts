import { readFileSync } from "node:fs";
import { decodeText, readSettings } from "@rolegraph/manifests";

/** The value in a chart's or a kustomization's own file. A fault in it is left for the tool to name. */
export function settingsIn(file: string): unknown {
  return readSettings(decodeText(readFileSync(file))).document?.value;
}
