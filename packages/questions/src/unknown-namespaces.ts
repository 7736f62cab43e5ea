/** A namespace that does not exist gets an answer too, which must not pass for an all-clear. */
import {
  closestOutsideSeries,
  closestPattern,
  type Gap,
  gapOf,
  gapOver,
  namespacesIn,
  type Policy,
} from "@rolegraph/rbac";
import type { State } from "@rolegraph/sources";
import { globsIn } from "./params/namespace.ts";

export function isKnownNamespace(policy: Policy, namespace: string): boolean {
  const isListed = (): boolean => policy.snapshot.namespaces.some(({ name }) => name === namespace);
  return (
    namespace === "default" ||
    policy.bindingsIn(namespace).length > 0 ||
    isListed() ||
    namespacesIn(policy).has(namespace)
  );
}

/** `isWrong`: the namespace does not exist, or is a typo away from one that does. Manifests need not mention every namespace. */
function doubtAbout(
  { policy, file }: State,
  namespace: string | undefined,
): { text: string; isWrong: boolean } | undefined {
  // Where the namespace's objects are unread or were cut away, nothing tells whether it exists.
  if (namespace === undefined || isKnownNamespace(policy, namespace) || file.slice !== undefined) return undefined;
  const isCertain =
    policy.snapshot.fromCluster === true && policy.snapshot.namespaces.length > 0 && !gapOver(policy, "namespaces");
  if (!isCertain && gapOver(policy, "rolebindings", namespace)) return undefined;
  const meant = closestOutsideSeries(namespace, new Set([...namespacesIn(policy), "default"]));
  const lead = isCertain
    ? `There is no namespace ${namespace}`
    : `No object that was read is in a namespace ${namespace}`;
  const text = `${lead}, so only cluster-wide bindings count.${meant ? ` Did you mean ${meant}?` : ""}`;
  return { text, isWrong: isCertain || meant !== undefined };
}

/** A misspelt namespace gets an answer too, from the cluster-wide bindings alone. That must not pass unnoticed. */
export function notesOnNamespace(state: State, namespace: string | undefined): string[] {
  const doubt = doubtAbout(state, namespace);
  return doubt ? [doubt.text] : [];
}

/** The namespace that was meant has not been looked at, so the answer is partial. */
export function gapsOverNamespace(state: State, namespace: string | undefined): Gap[] {
  const doubt = doubtAbout(state, namespace);
  return doubt?.isWrong ? [gapOf("namespace", doubt.text)] : [];
}

/** For each pattern that picks nothing in any of the States. */
function doubtsAboutPatterns(
  states: readonly State[],
  patterns: string | undefined,
): { text: string; isWrong: boolean }[] {
  return (patterns === undefined ? [] : globsIn(patterns)).flatMap((glob) => {
    const doubts = states.map((state) => {
      const { policy } = state;
      if (glob.literal !== undefined) return doubtAbout(state, glob.literal);
      const isMatched =
        gapOver(policy, "rolebindings") !== undefined ||
        [...namespacesIn(policy), "default"].some((name) => glob.matches(name));
      if (isMatched) return undefined;
      const meant = closestPattern(glob, namespacesIn(policy));
      return {
        text: `No namespace that was read matches ${glob.text}.${meant ? ` Did you mean ${meant}?` : ""}`,
        isWrong: policy.snapshot.fromCluster === true || meant !== undefined,
      };
    });
    return doubts.includes(undefined) ? [] : (doubts[0] ?? []);
  });
}

export function notesOnPatterns(states: readonly State[], patterns: string | undefined): string[] {
  return doubtsAboutPatterns(states, patterns).map(({ text }) => text);
}

export function gapsOverPatterns(states: readonly State[], patterns: string | undefined): Gap[] {
  return doubtsAboutPatterns(states, patterns).flatMap(({ text, isWrong }) =>
    isWrong ? gapOf("namespace", text) : [],
  );
}
