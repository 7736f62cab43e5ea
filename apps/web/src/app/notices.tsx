/** What must stay in view for as long as it is true: that answers are partial, or old. */
import { Dropped } from "./dropped.tsx";
import { describeGap } from "@rolegraph/reports";
import { useGapsOfScreen } from "../ui/unread.tsx";
import { dropsInput } from "@rolegraph/manifests";
import type { AnswerOf } from "@rolegraph/questions";
import { capitalized, count, formatUnread, listOfGap, NOT_PERMITTED } from "@rolegraph/rbac";
import type { ContextStatus } from "@rolegraph/sources";
import { Cloud, Contact, EyeOff, History } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { AdoptButton } from "../components/editor/adopt-button.tsx";
import { baseSetting, FIX_LABEL, manifestsDraft, type ManifestsDraft } from "../data/drafts.ts";
import { paramsOfSource, type RequestedSource } from "../data/requested-source.ts";
import { signedOut } from "../data/sign-in-state.ts";
import { useSource } from "../data/source.ts";
import { useAnswer } from "../data/use-answer.ts";
import { useViewer } from "../data/use-viewer.ts";
import { inWorker } from "../data/worker-client.ts";
import { useAddress, useParam, useParams } from "../routing/address.ts";
import { toPanel, toSource } from "../routing/destinations.ts";
import { useStore } from "../routing/store.ts";
import { TextButton } from "../ui/controls.tsx";
import { TextLink } from "../ui/link.tsx";
import { Notice } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { screenCalled } from "./screens.ts";
import { describeSource } from "./source-menu.tsx";

function ageOf(since: string, now: number): string {
  const seconds = Math.max(0, Math.round((now - Date.parse(since)) / 1000));
  if (seconds < 90) return count(seconds, "second");
  return seconds < 5400 ? count(Math.round(seconds / 60), "minute") : count(Math.round(seconds / 3600), "hour");
}

function Stale({ stale }: { stale: NonNullable<ContextStatus["stale"]> }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = window.setInterval(() => setNow(Date.now()), 1000);
    return () => window.clearInterval(timer);
  }, []);
  return (
    <Notice tone="warning">
      <b>This data is {ageOf(stale.since, now)} old.</b> {stale.detail} Rolegraph keeps trying. {stale.hint}
    </Notice>
  );
}

/** The one place on a screen that says what was not read. */
function Partial({ summary }: { summary: AnswerOf<"summary"> | undefined }): ReactNode {
  const [{ screen }, viewer] = [useAddress(), useViewer()];
  // The editor shows its own errors at their lines, and a viewer's own access is known in full.
  const ofSource = screen === "me" && viewer ? undefined : summary;
  const all = useGapsOfScreen(ofSource?.gaps).filter(({ type }) => type !== "unreadable" || screen !== "manifests");
  const errors = screen === "manifests" ? [] : (ofSource?.problems.filter(dropsInput) ?? []);
  const gaps = all.filter(({ type }) => type !== "slice" || summary?.slice === undefined);
  const [first] = gaps;
  if (!first && errors.length === 0) return null;
  const cause = !first
    ? `${count(errors.length, "error")} in the input left objects out.`
    : viewer && gaps.every(({ reason }) => reason.startsWith(NOT_PERMITTED))
      ? "You see what your own rights let you read. The rest is unknown, not absent."
      : gaps.every(listOfGap)
        ? `${formatUnread(gaps)} ${capitalized(first.reason)}`
        : capitalized(describeGap({ ...first, source: undefined, hint: undefined }));
  const others = gaps.every(listOfGap) ? 0 : gaps.length - 1;
  return (
    <Notice {...(viewer ? { icon: EyeOff } : { tone: "warning" })}>
      <div className="row partial">
        <span className="clip" title={cause}>
          <b>Answers are partial.</b> {cause}
        </span>
        <TextLink to={toPanel("inputs")}>
          {others > 0 ? `See this and ${count(others, "more", "more")}` : "See what was not read"}
        </TextLink>
      </div>
    </Notice>
  );
}

/** The source that the Manifests screen has taken the place of, so that the switch is never silent. */
function useFormerSource(): RequestedSource | undefined {
  const { origin } = useSource();
  const [former, setFormer] = useState<RequestedSource>();
  if (origin.kind !== "manifests" && origin !== former) setFormer(origin);
  return origin.kind === "manifests" ? former : undefined;
}

function SharedObjects({ slice }: { slice: string | undefined }): ReactNode {
  const { description, unchanged } = useSource();
  const { role, namespace, feeder } = useParams();
  const drawn = useAddress().screen === "roles" ? { role, namespace, feeder } : {};
  const make = async (): Promise<Partial<ManifestsDraft>> =>
    inWorker(async (api, id) => {
      const source = id(unchanged ?? description);
      const { defaults } = (await api.ask(source, "summary", {})) as AnswerOf<"summary">;
      return { ...(await api.draftOf(source)), base: baseSetting(defaults) };
    });
  return (
    <Notice tone={slice === undefined ? "note" : "warning"}>
      {slice === undefined ? (
        "These objects come from a link, as its sender had them."
      ) : (
        <>
          <b>This is a slice.</b> It holds only {slice}. Findings, risks and other views need the whole source.
        </>
      )}{" "}
      <AdoptButton
        className="link"
        draft={manifestsDraft}
        make={make}
        then={toSource("manifests", { source: "manifests", ...drawn })}
      >
        Edit as a draft
      </AdoptButton>
    </Notice>
  );
}

function Past({ at, takenAt }: { at: string; takenAt: string | undefined }): ReactNode {
  const [now] = useState(Date.now);
  const isFuture = Date.parse(at) > now;
  if (useAddress().screen === "fleet")
    return <Notice icon={History}>Fleet shows the present, and not the moment that you chose.</Notice>;
  return (
    <Notice tone="warning" icon={History}>
      <b>
        {isFuture ? "This time has not come yet" : "This is the past"}: <Time at={at} />.
      </b>{" "}
      {takenAt !== undefined && Date.parse(takenAt) < Date.parse(at) && (
        <>
          Nothing was recorded then, so this is the last state before, of <Time at={takenAt} />.{" "}
        </>
      )}
      <TextLink to={{ params: { at: undefined, versusAt: undefined } }}>Back to the present</TextLink>
    </Notice>
  );
}

function AppliedFix(): ReactNode {
  useStore(manifestsDraft);
  const label = manifestsDraft.undoLabel;
  if (!label?.startsWith(FIX_LABEL)) return null;
  return (
    <Notice tone="good">
      Applied the {label}. <TextButton onClick={() => manifestsDraft.undo()}>Undo</TextButton>
    </Notice>
  );
}

export function Notices(): ReactNode {
  const [former, isSignedOut, viewer] = [useFormerSource(), useStore(signedOut), useViewer()];
  const { origin, status, blank, unchanged, hasOwnMembers } = useSource();
  const { data: summary } = useAnswer("summary", {});
  const { screen } = useAddress();
  const [editing, at] = [screen === "manifests", useParam("at")];
  return (
    <div className="notices">
      {isSignedOut && (
        <Notice tone="warning">
          <b>Your sign-in has ended.</b> This view and your drafts are kept.{" "}
          <TextButton onClick={() => window.location.reload()}>Sign in again</TextButton>
        </Notice>
      )}
      {status?.stale && !isSignedOut && <Stale stale={status.stale} />}
      {at !== undefined && origin.kind === "server" && <Past at={at} takenAt={summary?.takenAt} />}
      {former && !blank && (
        <Notice>
          Every screen now answers for the pasted manifests.{" "}
          <TextLink
            to={toSource(editing ? "overview" : (screenCalled(screen)?.name ?? "overview"), paramsOfSource(former))}
          >
            Back to {describeSource(former)[1]}
          </TextLink>
        </Notice>
      )}
      {origin.kind === "link" && summary && <SharedObjects slice={summary.slice} />}
      {origin.kind === "manifests" && <AppliedFix />}
      {hasOwnMembers && summary?.members && screen !== "review" && (
        <Notice icon={Contact}>
          Answers know {summary.members.users > 0 && `${count(summary.members.users, "user")} from a member list`}
          {summary.members.cloudGrants > 0 && `${summary.members.users > 0 ? " and " : ""}what the cloud grants`}, and
          are worked out in this tab. <TextLink to={{ screen: "review" }}>See them</TextLink>
        </Notice>
      )}
      {summary?.missingExport && !viewer && screen !== "review" && (
        <Notice icon={Cloud}>
          {summary.missingExport.cloud} also grants access outside RBAC, which is not shown.{" "}
          <TextLink to={{ screen: "review" }}>Add its export to the members</TextLink>
        </Notice>
      )}
      <Partial summary={summary} />
      <Dropped />
      {unchanged && screen !== "changes" && (
        <Notice tone="warning">
          <b>This is the state after the proposed change.</b>{" "}
          <TextLink to={{ params: { after: undefined } }}>Show the state before</TextLink> or{" "}
          <TextLink to={{ screen: "changes" }}>see the change</TextLink>.
        </Notice>
      )}
      {blank && !editing && (
        <Notice>
          Nothing is pasted in this tab, so this shows only what lies under the manifests.{" "}
          <TextLink to={{ screen: "manifests" }}>Paste manifests</TextLink>. To send them to someone, use Share.
        </Notice>
      )}
    </div>
  );
}
