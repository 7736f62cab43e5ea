/** Gives the gaps that readers and expanders find what a comparison needs, and takes out those that the user has closed. */
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { type Gap, gapOf, type GapType, type Role, type SourceLocation } from "@rolegraph/rbac";

/** A gap as it is found, with its content still at hand. */
export interface FoundGap {
  readonly type: Exclude<GapType, "list">;
  /** As for a ManifestFile: the path below what the user named. */
  readonly root: string;
  readonly source: SourceLocation;
  /** The cause, to follow the place: no capital of its own, no full stop, no path, and no value that may be secret. */
  readonly reason: string;
  /** The next step, as a sentence. */
  readonly hint: string;
  /** By which `ignore` in rolegraph.yaml can close it, such as `chart:podinfo`. */
  readonly names?: readonly string[];
  /**
   * All that decides what the gap may grant, with what it refers to, and as little else as can be: a change to this
   * text stops a pull request. It never reaches a snapshot.
   */
  readonly content: string;
}

const USER_FACING_ROLES = ["cluster-admin", "admin", "edit", "view"];

const ENVIRONMENT =
  /(?:^|[-_.])(?:(?:pre|non)?prod(?:uction)?|prd|stag(?:e|ing)|stg|dev(?:elopment)?|test(?:ing)?|qa|uat|sandbox|live)(?:[-_.\d]|$)/i;
const HOLDS_ENVIRONMENTS = /^(?:overlays|clusters|envs|environments)$/;

/** Whether this part of a path names where things are deployed, so that moving them out of it changes something. */
export function namesEnvironment(parts: readonly string[], index: number): boolean {
  const part = parts[index] ?? "";
  return (
    ENVIRONMENT.test(part) ||
    (HOLDS_ENVIRONMENTS.test(parts[index - 1] ?? "") && !/^_?(?:bases?|common|shared|components)$/.test(part))
  );
}

const SPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/production|prd/g, "prod"],
  [/staging|stg/g, "stage"],
  [/development/g, "dev"],
  [/testing/g, "test"],
];

/** One spelling for `staging` and `stg`, and the like. */
export function usualSpelling(name: string): string {
  return SPELLINGS.reduce((text, [others, usual]) => text.replace(others, usual), name);
}

/** The parts of a path that name environments, each in one spelling. */
export function environmentsOf(root: string): string[] {
  return root
    .split("/")
    .filter((_, index, parts) => namesEnvironment(parts, index))
    .map((part) => usualSpelling(part.replace(/\.ya?ml$/, "")));
}

/** Cryptographic, since whoever finds two texts with one digest gets a change past the gate. */
export function digestOf(content: string): string {
  return bytesToHex(sha256(utf8ToBytes(content))).slice(0, 40);
}

export function sealGaps(found: readonly FoundGap[], roles: readonly Role[]): Gap[] {
  const known = new Set(found.length > 0 ? [...USER_FACING_ROLES, ...roles.map(({ name }) => name)] : []);
  return found.map(({ type, root, reason, content, ...details }) => {
    const words = new Set(content.replaceAll("\\n", " ").match(/\w(?:[\w:.-]*\w)?/g));
    const mentioned = [...words].filter((word) => known.has(word));
    const digest = digestOf(`${type} ${environmentsOf(root).join("/")}\n${content}`);
    return gapOf(type, reason, { ...details, digest, roles: mentioned.length > 0 ? mentioned : undefined });
  });
}
