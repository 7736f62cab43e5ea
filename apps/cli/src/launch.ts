#!/usr/bin/env node
/**
 * Starts the bundle from V8's compiled form of it, which the build has left beside it: parsing the bundle would take
 * longer than answering about a small file. Another version of V8 refuses that form, and compiles the source itself.
 */
import { readFileSync } from "node:fs";
import path from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

interface Bundle {
  readonly exports: Partial<typeof import("./main.ts")>;
}

const filename = path.join(__dirname, "main.js");
const cachedData = readFileSync(path.join(__dirname, "main.v8"));
const source = `(function (module, require, __filename) {${readFileSync(filename, "utf8")}\n})`;
const script = new Script(source, { filename, cachedData });
const bundle: Bundle = { exports: {} };
(script.runInThisContext() as (module: Bundle, load: NodeJS.Require, file: string) => void)(bundle, require, filename);

// The build loads this file as a module, to run some commands and then save the compiled form.
if (require.main !== module) module.exports = { script, ...bundle.exports };
else {
  // Most work here runs once, and is over before code with much inlining is optimised. This spares a seventh of its time.
  // It must come after the script is loaded, since V8 refuses a compiled form that was made under other flags.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=50");
  void bundle.exports.main?.(process.argv.slice(2));
}
