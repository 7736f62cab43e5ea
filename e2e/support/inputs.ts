/** Files as other programs write them, and situations from public bug reports. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { readManifests } from "@rolegraph/manifests";
import { buildState, defaultsBase } from "@rolegraph/sources";
import { ROOT } from "./command.ts";

export const inputPath = (name) => path.join(ROOT, "e2e/inputs", name);
export const inputText = (name) => readFileSync(inputPath(name), "utf8");

export const stateOfText = (...texts) =>
  buildState({
    base: defaultsBase(),
    manifests: readManifests(texts.map((text, index) => ({ name: `${index}.yaml`, text }))),
  });

export const stateOfInput = (name) => stateOfText(inputText(name));
