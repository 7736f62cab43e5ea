import { formatRef, keyOf, METHODS, type ObjectRef, qualifiedName } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { DeployedBy, SourceLink } from "../../components/source-link.tsx";
import { changeDraft } from "../../data/drafts.ts";
import { tryDeletion } from "../../data/try-deletion.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { Code } from "../../ui/code.tsx";
import { Button } from "../../ui/controls.tsx";
import { download } from "../../ui/download.ts";
import { Folded } from "../../ui/folded.tsx";
import { Panel } from "../../ui/panel.tsx";
import { Ref } from "../../ui/ref.tsx";

const MAX_SUBJECTS = 200;

/** For each line, the index of the rule that it belongs to. */
function ruleOfEachLine(yaml: string): number[] {
  let [inRules, rule] = [false, -1];
  return yaml.split("\n").map((line) => {
    if (inRules && line.startsWith("  - ")) rule++;
    inRules ||= line === "rules:";
    return rule;
  });
}

function addDeletion(ref: ObjectRef): void {
  const { deletions, mode } = changeDraft.get();
  changeDraft.update(
    {
      deletions: [...deletions.filter((each) => keyOf(each) !== keyOf(ref)), ref],
      mode: METHODS.find((each) => each === mode) ?? "apply",
    },
    `deletion of ${formatRef(ref)}`,
  );
  navigate({
    screen: "changes",
    params: { change: undefined, versus: undefined, versusContext: undefined, versusCluster: undefined },
  });
}

export function YamlPanel(): ReactNode {
  const { "p.kind": kind = "ClusterRole", "p.name": name = "", "p.namespace": namespace, "p.rule": rule } = useParams();
  const ref = { kind, name, namespace };
  const query = useAnswer("object", ref);
  return (
    <Panel eyebrow={kind} title={qualifiedName({ name, namespace })}>
      <Answered query={query}>
        {({ yaml, source, derivedFrom, builtIn, role, subjects }) => {
          const rules = ruleOfEachLine(yaml);
          return (
            <div className="scroll pad stack">
              <div className="row wrap">
                {builtIn && <span className="badge">Built in</span>}
                {derivedFrom && <span className="muted">Derived from {derivedFrom}</span>}
                {source && <SourceLink source={source} />}
              </div>
              {source?.via && (
                <div className="row wrap">
                  <span className="muted">Brought by</span>
                  <DeployedBy via={source.via} />
                </div>
              )}
              {role && (
                <div className="row">
                  <span className="muted">Gives</span>
                  <Ref to={role} />
                </div>
              )}
              {subjects && (
                <div className="row wrap">
                  <span className="muted">To</span>
                  {subjects.length === 0 ? (
                    "nobody"
                  ) : (
                    <Folded first={MAX_SUBJECTS}>
                      {subjects.map((subject, index) => (
                        <Ref key={keyOf(subject) + String(index)} to={subject} />
                      ))}
                    </Folded>
                  )}
                </div>
              )}
              <Code
                text={yaml}
                label="YAML"
                wrapped
                noteOf={(index) =>
                  rules[index] === (rules[index - 1] ?? -1) ? undefined : `rule ${(rules[index] ?? 0) + 1}`
                }
                markOf={(_, index) => (rule !== undefined && rules[index] === Number(rule) ? "marked" : undefined)}
              />
              <div className="row wrap">
                <Button onClick={() => download(`${name}.yaml`, yaml)}>Download</Button>
                <Button onClick={() => void tryDeletion(ref)}>What breaks if it is deleted?</Button>
                <button className="button quiet" onClick={() => addDeletion(ref)}>
                  Delete it in my change
                </button>
              </div>
            </div>
          );
        }}
      </Answered>
    </Panel>
  );
}
