import type { AnswerOf, ParamsOf } from "@rolegraph/questions";
import { compareText, describeError, partialWarning } from "@rolegraph/rbac";
import type { ContextInfo } from "@rolegraph/sources";
import pLimit from "p-limit";
import { useEffect, useState } from "react";
import { contextUrl, type Query } from "../../data/http.ts";
import { dropReceipts } from "../../data/receipts.ts";
import { getJson } from "../../data/request.ts";
import { useSource } from "../../data/source.ts";
import { startWorker } from "../../data/worker-client.ts";

const AT_A_TIME = 3;

export type Profile = AnswerOf<"profile">;

export interface FleetState {
  readonly profiles: ReadonlyMap<ContextInfo, Profile>;
  readonly failures: ReadonlyMap<ContextInfo, string>;
}

const NOTHING: FleetState = { profiles: new Map(), failures: new Map() };

/**
 * Each context's profile, as they arrive. A worker of its own reads a few snapshots at a time and keeps none, so a
 * policy file stays in this tab, and neither the tab nor the server holds the whole fleet. The server answers for the context that it has open, unless there is such a file. A new `round` reads again.
 */
export function useFleet(
  contexts: readonly ContextInfo[],
  params: ParamsOf<"profile"> | undefined,
  round: number,
): FleetState {
  const asked = JSON.stringify(params);
  const { answeredBy } = useSource();
  const served = params?.policy === undefined ? answeredBy : undefined;
  const [known, setKnown] = useState({ ...NOTHING, asked, round, contexts });
  useEffect(() => {
    if (asked === undefined) return;
    const holder = {};
    const [{ worker, api }, limit] = [startWorker(holder), pLimit(AT_A_TIME)];
    const [profiles, failures] = [new Map<ContextInfo, Profile>(), new Map<ContextInfo, string>()];
    const given = JSON.parse(asked) as ParamsOf<"profile"> & Query;
    const profileOf = ({ name }: ContextInfo): Promise<unknown> =>
      name === served
        ? getJson(contextUrl(name, "profile", given))
        : api.askOnce({ kind: "server", url: contextUrl(name, "snapshot", { once: true }) }, "profile", given);
    for (const context of contexts)
      void limit(profileOf, context)
        .then(
          (profile) => profiles.set(context, profile as Profile),
          (error: unknown) => failures.set(context, describeError(error).message),
        )
        .then(() => setKnown({ profiles: new Map(profiles), failures: new Map(failures), asked, round, contexts }));
    return () => {
      limit.clearQueue();
      worker.terminate();
      dropReceipts(holder);
    };
  }, [contexts, asked, round, served]);
  return known.asked === asked && known.round === round && known.contexts === contexts ? known : NOTHING;
}

/** Clusters with the same answer. */
export interface Fold {
  readonly contexts: readonly ContextInfo[];
  readonly profile: Profile;
}

/** The largest fold first. A partial answer is never folded with a whole one. */
export function foldEqual(profiles: FleetState["profiles"], isSame: (a: Profile, b: Profile) => boolean): Fold[] {
  const folds: { contexts: ContextInfo[]; profile: Profile }[] = [];
  for (const [context, profile] of [...profiles].sort(([a], [b]) => compareText(a.name, b.name))) {
    const fold = folds.find(
      (each) => partialWarning(each.profile) === partialWarning(profile) && isSame(each.profile, profile),
    );
    if (fold) fold.contexts.push(context);
    else folds.push({ contexts: [context], profile });
  }
  return folds.sort((a, b) => b.contexts.length - a.contexts.length);
}
