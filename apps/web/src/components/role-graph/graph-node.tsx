import type { Finding } from "@rolegraph/audit";
import { count, qualifiedName } from "@rolegraph/rbac";
import { ArrowUpRight, Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import type { Destination } from "../../routing/address.ts";
import { toPanel, toRole, toSubject, toYaml } from "../../routing/destinations.ts";
import { Link } from "../../ui/link.tsx";
import { KindIcon } from "../../ui/ref.tsx";
import { SeverityIcon } from "../../ui/states.tsx";
import { headHeight, portHeight } from "./graph-layout.ts";
import type { NodeContent, Port } from "./graph-model.ts";
import { nameLines, requirementLines, showsAmount } from "./graph-text.ts";

function Lines({ lines }: { lines: readonly string[] }): ReactNode {
  return (
    <>
      <span className="hidden">{lines.join("")}</span>
      {lines.map((line, index) => (
        <span key={index} className="line clip" aria-hidden>
          {line}
        </span>
      ))}
    </>
  );
}

function Requirement({ text, width }: { text: string; width: number }): ReactNode {
  const { prefix, lines } = requirementLines(text, width);
  return (
    <span className="requirement" title={text}>
      {prefix && <small className="clip">{prefix}</small>}
      <Lines lines={lines} />
    </span>
  );
}

function PortRow({ port, lit, width }: { port: Port; lit: boolean; width: number }): ReactNode {
  return (
    <div
      className={`port ${lit ? "lit" : ""} ${port.empty ? "empty" : ""}`}
      style={{ height: portHeight(port, width) }}
      title={port.empty ? "This selector matches no ClusterRole" : undefined}
    >
      <span className="hidden">Selects</span>
      <div className="grow">
        {port.requirements.length === 0 ? (
          <Requirement text="every ClusterRole" width={width} />
        ) : (
          port.requirements.map((text) => <Requirement key={text} text={text} width={width} />)
        )}
      </div>
      {port.empty && <span className="hidden">(no match)</span>}
    </div>
  );
}

interface Props {
  readonly content: NodeContent;
  readonly width: number;
  readonly selected: string | undefined;
  readonly litPorts: ReadonlySet<number | undefined>;
}

export function toggleFeeder(name: string, selected: string | undefined): Destination {
  return { params: { feeder: name === selected ? undefined : name, rule: undefined } };
}

export function NodeBody({ content, width, selected, litPorts }: Props): ReactNode {
  switch (content.type) {
    case "role": {
      const { role, part, ports, hiddenPorts, inCycle } = content;
      const target =
        part === "feeder" ? toggleFeeder(role.name, selected) : part === "fed" ? toRole(role) : toYaml(role);
      const tall = ports.length > 0 || part === "root";
      return (
        <>
          <Link
            className={`head ${tall ? "tall" : ""}`}
            style={{ height: headHeight(content, width) }}
            to={target}
            current={part === "feeder" && role.name === selected}
            title={role.name}
          >
            <KindIcon kind={role.kind} aggregated={role.aggregated} />
            <span className="grow">
              <span className="name">
                <Lines lines={nameLines(role.name, width)} />
              </span>
              {tall && (
                <small className="clip">
                  {count(role.ruleCount, "rule")}
                  {inCycle && ", in a cycle"}
                </small>
              )}
            </span>
            {!tall && showsAmount(width) && (
              <small className="amount" title={count(role.ruleCount, "rule")}>
                {role.ruleCount}
                <span className="hidden"> rules</span>
              </small>
            )}
          </Link>
          {part === "feeder" && (
            <Link className="open" to={toRole(role)} aria-label={`Open ${role.name}`} title={`Open ${role.name}`}>
              <ArrowUpRight size={13} aria-hidden />
            </Link>
          )}
          {ports.map((port, index) => (
            <PortRow key={index} port={port} lit={litPorts.has(index)} width={width} />
          ))}
          {hiddenPorts > 0 && (
            <Link className="port link small" to={{ screen: "roles", params: { role: role.name, view: "list" } }}>
              {count(hiddenPorts, "more selector")}
            </Link>
          )}
        </>
      );
    }
    case "miss":
      return (
        <Link
          className="head"
          to={toPanel("why-not", { name: content.role.name, aggregate: content.aggregate })}
          title={`${content.role.name} ${content.reason}`}
        >
          <KindIcon kind="ClusterRole" />
          <span className="grow">
            <span className="clip name">{content.role.name}</span>
            <small className="reason">Near miss: {content.reason.replace(/[\w.-]+\//g, "")}</small>
          </span>
        </Link>
      );
    case "fold":
    case "more-subjects":
      return (
        <Link
          className="head"
          to={
            content.type === "fold"
              ? toPanel("feeders", { name: content.aggregate, selector: String(content.selector) })
              : toPanel("bound")
          }
        >
          <Ellipsis size={14} aria-hidden />
          <span className="name">{content.label}</span>
        </Link>
      );
    case "subject":
      return (
        <Link
          className="head"
          to={toSubject(content.subject, content.namespace)}
          title={`${content.subject.kind} ${qualifiedName(content.subject)}`}
        >
          <KindIcon kind={content.subject.kind} />
          <span className="grow">
            <span className="clip name">{content.subject.name}</span>
            <small className="clip">
              {content.subject.namespace && `of ${content.subject.namespace}, `}
              {content.scope}
            </small>
          </span>
        </Link>
      );
    case "removed":
      return (
        <span className="head" title={content.name}>
          <KindIcon kind="ClusterRole" />
          <s className="name clip">{content.name}</s>
          <span className="stamp">Removed</span>
        </span>
      );
    case "nobody":
      return <span className="head muted">{content.label}</span>;
  }
}

export function FindingMark({ content, findings }: { content: NodeContent; findings: readonly Finding[] }): ReactNode {
  const own = content.type === "role" ? findings.filter(({ object }) => object.name === content.role.name) : [];
  if (!own[0]) return null;
  return (
    <Link
      className="mark"
      to={toPanel("findings")}
      title={own[0].message}
      aria-label={`${count(own.length, "finding")} on ${own[0].object.name}`}
    >
      <SeverityIcon severity={own[0].severity} label="" size={12} />
    </Link>
  );
}
