import { EXAMPLES } from "@rolegraph/demo";
import type { KindCount } from "@rolegraph/manifests";
import type { AnswerOf } from "@rolegraph/questions";
import { count, joinWords, keyOf, qualifiedName, type Problem } from "@rolegraph/rbac";
import { useQuery } from "@tanstack/react-query";
import { ArrowRight, FileCode2 } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { Examples } from "../../components/editor/examples.tsx";
import { FindingItem, keyOfFinding } from "../../components/findings/finding.tsx";
import { Problems } from "../../components/problems.tsx";
import { RoleGraph } from "../../components/role-graph/role-graph.tsx";
import { RolePanels } from "../../components/role-graph/role-panels.tsx";
import { cancelWork } from "../../data/cancel.ts";
import { manifestsDraft } from "../../data/drafts.ts";
import { useSource } from "../../data/source.ts";
import { useAnswer, type Answering } from "../../data/use-answer.ts";
import { useOpenRole } from "../../data/use-open-role.ts";
import { useSettled } from "../../data/use-settled.ts";
import { idOf, inWorker } from "../../data/worker-client.ts";
import { navigate, useParam } from "../../routing/address.ts";
import { toRole } from "../../routing/destinations.ts";
import { ButtonLink, TextLink } from "../../ui/link.tsx";
import { KindIcon, Ref } from "../../ui/ref.tsx";
import { Empty, Loading, Notice } from "../../ui/states.tsx";

const MAX_PROBLEMS = 50;
const MAX_FINDINGS = 12;
const MAX_LOG_CHARS = 100_000;
const MAX_ROLES = 300;
const MAX_SUBJECTS = 24;

function totalOf(counts: readonly KindCount[]): number {
  return counts.reduce((sum, each) => sum + each.count, 0);
}

function Counts({ summary }: { summary: AnswerOf<"summary"> }): ReactNode {
  const { read, ignored, takenAt, name, partial, hasSnapshot, counts } = summary;
  const what = [
    ...(hasSnapshot ? ["a snapshot"] : []),
    ...(read.length > 0 || !hasSnapshot ? [count(totalOf(read), "object")] : []),
  ];
  return (
    <div className="stack tight pad">
      <div className="row wrap">
        <h2 aria-live="polite">Read {joinWords(what)}</h2>
        {partial && <span className="badge warning">Partial: not everything could be read</span>}
        {read.map((each) => (
          <span key={each.kind} className="badge">
            <KindIcon kind={each.kind} size={12} />
            {count(each.count, each.kind)}
          </span>
        ))}
      </div>
      {ignored.length > 0 && (
        <p className="muted small">
          Ignored {totalOf(ignored)} of other kinds:{" "}
          {joinWords(
            ignored.map((each) => `${each.count} ${each.kind}`),
            6,
          )}
          .
        </p>
      )}
      {(hasSnapshot || takenAt) && (
        <p className="muted small">
          Over a snapshot{name && ` of ${name}`}
          {takenAt && ` from ${new Date(takenAt).toLocaleString()}`}. In all: {count(counts.roles, "role")} and{" "}
          {count(counts.bindings, "binding")}.
        </p>
      )}
    </div>
  );
}

function Graph(): ReactNode {
  const roles = useAnswer("role-list", { hideBuiltIn: true, limit: MAX_ROLES }).data?.items ?? [];
  const focus = useAnswer("summary", {}).data?.focus;
  const named = useOpenRole();
  // A role's name changes letter by letter as it is edited.
  const open =
    [named, focus]
      .map((ref) => roles.find((role) => role.name === ref?.name && role.namespace === ref.namespace))
      .find(Boolean) ?? focus;
  const { data: aggregation } = useAnswer("aggregation", open && { role: open.name, namespace: open.namespace });
  const feeder = useParam("feeder");
  if (!open) return null;
  const choose = (key: string): void => {
    const role = roles.find((each) => keyOf(each) === key);
    navigate({ params: { role: role?.name, namespace: role?.namespace, feeder: undefined } });
  };
  return (
    <section aria-label="Role graph">
      <div className="toolbar">
        <select
          className="input"
          aria-label="Role to draw"
          value={keyOf(open)}
          onChange={({ target }) => choose(target.value)}
        >
          {roles.map((role) => (
            <option key={keyOf(role)} value={keyOf(role)}>
              {qualifiedName(role)}
            </option>
          ))}
        </select>
        <span className="grow" />
        <ButtonLink to={toRole(open, feeder)}>
          See its rules <ArrowRight size={13} aria-hidden />
        </ButtonLink>
      </div>
      {aggregation && <RoleGraph aggregation={aggregation} selected={feeder} />}
      {aggregation && <RolePanels aggregation={aggregation} />}
    </section>
  );
}

function Subjects(): ReactNode {
  const { data } = useAnswer("subjects", { hideBuiltIn: true, limit: MAX_SUBJECTS });
  if (!data?.total) return null;
  return (
    <section className="stack tight pad" aria-label="Subjects">
      <h2>Subjects</h2>
      <div className="row wrap subjects">
        {data.items.map(({ subject }) => (
          <Ref key={keyOf(subject)} to={subject} />
        ))}
        {data.total > MAX_SUBJECTS && <TextLink to={{ screen: "subjects" }}>All {data.total}</TextLink>}
      </div>
    </section>
  );
}

/** People paste an error into the first box that they see. */
function Denials(): ReactNode {
  const { description } = useSource();
  const texts = (): string[] => manifestsDraft.get().files.map(({ text }) => text.slice(0, MAX_LOG_CHARS));
  const { data } = useQuery({
    queryKey: ["denials", idOf(description)],
    queryFn: () =>
      inWorker((api) =>
        api.bareDenials(
          texts()
            .filter((text) => text.includes("orbidden"))
            .join("\n"),
        ),
      ),
  });
  if (!data) return null;
  return (
    <div className="pad">
      <Notice>
        This text holds a denial from Kubernetes.{" "}
        <TextLink to={{ screen: "explain", params: { denials: data } }}>Explain it</TextLink>
      </Notice>
    </div>
  );
}

function Findings({ lint: { items, total } }: { lint: AnswerOf<"lint"> }): ReactNode {
  const shown = items.filter(({ severity }) => severity !== "note").slice(0, MAX_FINDINGS);
  if (total === 0) return null;
  return (
    <section aria-label="Findings">
      {shown.map((finding) => (
        <FindingItem
          key={keyOfFinding(finding)}
          finding={finding}
          unfolded={finding === shown.find(({ fix }) => fix)}
        />
      ))}
      {total > shown.length && (
        <p className="pad">
          <TextLink to={{ screen: "findings" }}>
            {shown.length > 0 ? `All ${total} findings` : count(total, "note")}
          </TextLink>
        </p>
      )}
    </section>
  );
}

interface Props {
  readonly summary: Answering<"summary">;
  /** Those that are not among the findings. */
  readonly problems: readonly Problem[];
  readonly lint: AnswerOf<"lint"> | undefined;
}

export function Results({ summary, problems, lint }: Props): ReactNode {
  const { blank } = useSource();
  const slow = useSettled(summary.isFetching, 600) && summary.isFetching;
  if (blank) {
    return (
      <Empty
        icon={FileCode2}
        title="Analyse manifests without a cluster"
        actions={<Examples draft={manifestsDraft} examples={EXAMPLES} />}
      >
        Paste the output of <code>helm template</code>, <code>kustomize build</code> or <code>kubectl get -o yaml</code>
        . It is read in this tab and sent nowhere. Or try an example:
      </Empty>
    );
  }
  if (slow) return <Loading what="Reading the manifests" onCancel={cancelWork} />;
  return (
    <Answered query={summary}>
      {(answer) => (
        <div className="scroll results">
          <Denials />
          <Counts summary={answer} />
          <Problems problems={problems} limit={MAX_PROBLEMS} />
          <Graph />
          {lint && <Findings lint={lint} />}
          <Subjects />
        </div>
      )}
    </Answered>
  );
}
