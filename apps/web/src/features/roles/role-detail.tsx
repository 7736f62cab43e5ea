import { Unread } from "../../ui/unread.tsx";
import type { Aggregation } from "@rolegraph/questions";
import { count, countRead, joinNames, joinWords, type ObjectRef, qualifiedName } from "@rolegraph/rbac";
import { toDot, toMermaid } from "@rolegraph/reports";
import { Braces, List, SearchX, ShieldOff, Workflow, X } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { ExportMenu, type Format, useTableFormats } from "../../components/export-menu.tsx";
import { OperatorNotice, useOperatorFeeders } from "../../components/role-graph/operator-feeders.tsx";
import { RoleGraph } from "../../components/role-graph/role-graph.tsx";
import { RolePanels } from "../../components/role-graph/role-panels.tsx";
import { useFindings } from "../../components/role-graph/use-findings.ts";
import { SourceLink } from "../../components/source-link.tsx";
import { type Answering, usePagedAnswer } from "../../data/use-answer.ts";
import { useParams } from "../../routing/address.ts";
import { toPanel, toYaml } from "../../routing/destinations.ts";
import { Filter } from "../../ui/controls.tsx";
import { ButtonLink, Link, Segments, TextLink } from "../../ui/link.tsx";
import { KindIcon } from "../../ui/ref.tsx";
import { Nothing, Notice } from "../../ui/states.tsx";
import { toPng } from "../../ui/svg.ts";
import { toSvg } from "./graph-image.ts";
import { RoleOutline } from "./role-outline.tsx";
import { ruleId, RuleTable } from "./rule-table.tsx";

const VIEWS = [
  { value: undefined, label: "Graph", icon: <Workflow size={13} aria-hidden /> },
  { value: "list", label: "List", icon: <List size={13} aria-hidden /> },
] as const;

function sentenceOf({ role, aggregates, feeds, bound, unread }: Aggregation): string {
  const feeders = new Set(aggregates.flatMap(({ selectors }) => selectors.flatMap((selector) => selector.feeders)));
  feeders.delete(role.name);
  const nested = aggregates.slice(1).map(({ name }) => name);
  const through = nested.length > 0 ? `: ${role.feederCount} direct, the rest through ${joinWords(nested, 2)}` : "";
  const rules = role.aggregated
    ? `${count(role.ruleCount, "rule")} from ${count(feeders.size, "feeder")}${through}.`
    : `${count(role.ruleCount, "rule")}.`;
  const flows = feeds.length > 0 ? ` Feeds ${joinNames(feeds, 3)}.` : "";
  return `${rules}${flows} Bound to ${countRead(bound.total, "subject", unread)}.`;
}

function Heading({ aggregation }: { aggregation: Aggregation }): ReactNode {
  const { role } = aggregation;
  const [lint, { feeder, filter: q }] = [useFindings(role), useParams()];
  const findings = lint.data?.items ?? [];
  const formats: Format[] = [
    { title: "Graph as SVG", extension: "svg", make: () => toSvg(aggregation, feeder) },
    { title: "Graph as PNG", extension: "png", make: () => toPng(toSvg(aggregation, feeder)) },
    { title: "Graph as Mermaid", extension: "mmd", make: () => toMermaid(aggregation) },
    { title: "Graph as DOT", extension: "dot", make: () => toDot(aggregation) },
    ...useTableFormats("role-rules", { role: role.name, namespace: role.namespace, feeder, q }, "Rules"),
  ];
  const operatorFeeders = useOperatorFeeders(aggregation);
  const serious = findings.find(({ object, severity }) => object.name === role.name && severity !== "note");
  return (
    <header className="heading">
      <div className="row wrap">
        <KindIcon kind={role.kind} aggregated={role.aggregated} size={18} />
        <h1>{qualifiedName(role)}</h1>
        <span className={role.aggregated ? "badge accent" : "badge"}>
          {role.aggregated ? "Aggregated ClusterRole" : role.kind}
        </span>
        {role.builtIn && <span className="badge">Built in</span>}
        {role.derivedFrom && <span className="badge">Derived from {role.derivedFrom}</span>}
        {findings[0] && (
          <Link className={`badge ${findings[0].severity}`} to={toPanel("findings")}>
            {count(findings.length, "finding")}
          </Link>
        )}
        {lint.error && (
          <Link className="badge" to={toPanel("findings")}>
            Findings unknown
          </Link>
        )}
        <span className="grow" />
        {role.aggregated && (
          <Link className="button quiet" to={toPanel("why-not")} title="Why does a ClusterRole not feed this one?">
            Missing a feeder?
          </Link>
        )}
        <Segments label="View" param="view" choices={VIEWS} />
        <ButtonLink to={toYaml(role)}>
          <Braces size={13} aria-hidden /> YAML
        </ButtonLink>
        <ExportMenu name={role.name} formats={formats} />
      </div>
      <p className="muted">
        {sentenceOf(aggregation)} {role.source && <SourceLink source={role.source} />}
      </p>
      <Unread gaps={aggregation.unread} />
      <OperatorNotice items={operatorFeeders} />
      {serious && (
        <Notice tone={serious.severity}>
          {serious.message} {serious.fix && <TextLink to={toPanel("findings")}>See the fix</TextLink>}
        </Notice>
      )}
    </header>
  );
}

export function useRules(role: Omit<ObjectRef, "kind"> | undefined): [Answering<"role-rules">, () => void] {
  const { feeder, filter: q } = useParams();
  return usePagedAnswer("role-rules", role && { role: role.name, namespace: role.namespace, feeder, q });
}

export function RoleDetail({ aggregation }: { aggregation: Aggregation }): ReactNode {
  const { role } = aggregation;
  const { feeder, rule, filter: q, view } = useParams();
  const [rules, more] = useRules(role);
  const selectedRule = rule === undefined ? undefined : rules.data?.items.find((item) => ruleId(item) === rule);
  const givers = selectedRule && new Set(selectedRule.origins.flatMap(({ chains }) => chains.flat()));

  return (
    <div className="pane role-detail">
      <Heading aggregation={aggregation} />
      {view === "list" ? (
        <RoleOutline aggregation={aggregation} />
      ) : (
        <RoleGraph aggregation={aggregation} selected={feeder} givers={givers} />
      )}
      <section className="pane rules" aria-label="Effective rules">
        <div className="toolbar">
          <h2>Effective rules</h2>
          <span className="badge">{role.ruleCount}</span>
          {feeder === undefined ? (
            role.feederCount > 0 && (
              <span className="muted small">Select a feeder to light its rules, or a rule to light its feeders.</span>
            )
          ) : (
            <Link
              className="badge accent"
              to={{ params: { feeder: undefined } }}
              aria-label={`Clear the selection of ${feeder}`}
            >
              {feeder}
              {rules.data &&
                !rules.isPlaceholderData &&
                rules.data.only + rules.data.shared === 0 &&
                " gives none of these"}{" "}
              <X size={12} aria-hidden />
            </Link>
          )}
          <span className="grow" />
          <Filter label="Filter rules" param="filter" />
        </div>
        <Answered query={rules}>
          {(answer) => {
            if (answer.total > 0) return <RuleTable answer={answer} feeder={feeder} selected={rule} onMore={more} />;
            if (q)
              return (
                <Nothing noun="matching rule" unread={answer.unread} icon={SearchX} title="No rule matches the filter">
                  Try a resource, a verb or a feeder's name.
                </Nothing>
              );
            return (
              <Nothing noun="rule" unread={answer.unread} icon={ShieldOff} title="This role allows nothing">
                {role.aggregated
                  ? "No ClusterRole with rules matches its selectors. Give a feeder all the labels of one selector."
                  : "The role has no rules."}
              </Nothing>
            );
          }}
        </Answered>
      </section>
      <RolePanels aggregation={aggregation} />
    </div>
  );
}
