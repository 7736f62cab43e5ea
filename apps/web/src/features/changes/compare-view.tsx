import { Unread } from "../../ui/unread.tsx";
import { type Gap, hidingGaps, type ObjectRef, type PolicyRule, qualifiedName } from "@rolegraph/rbac";
import { Columns2 } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { useNamespaces } from "../../data/completions.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { useParams } from "../../routing/address.ts";
import { ParamField } from "../../ui/completing-field.tsx";
import { ButtonLink } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { RuleList } from "../../ui/rule-list.tsx";
import { Empty, Warnings } from "../../ui/states.tsx";

function useComparable(typed: string | undefined): readonly string[] {
  const q = typed?.replace(/^(ClusterRole|Role|User|Group|ServiceAccount)\//i, "");
  const hits = useAnswer("search", q === undefined ? undefined : { q, limit: 40 }).data?.items ?? [];
  return hits
    .filter(({ kind }) => /Role$|^User$|^Group$|^ServiceAccount$/.test(kind))
    .slice(0, 12)
    .map((hit) => `${hit.kind}/${qualifiedName(hit)}`);
}

function Side({
  only,
  rules,
  unread,
}: {
  only?: ObjectRef;
  unread: readonly Gap[];
  rules: readonly PolicyRule[];
}): ReactNode {
  return (
    <section className="card">
      <h2 className="verdict row">
        {only ? "Only" : "Both"} {only && <Ref to={only} />}
      </h2>
      {rules.length > 0 ? (
        <RuleList rules={rules} />
      ) : (
        <p className="verdict muted">
          {hidingGaps(unread).length > 0 ? "No rule among what could be read." : "Nothing."}
        </p>
      )}
    </section>
  );
}

export function CompareView(): ReactNode {
  const { left, right, namespace } = useParams();
  const query = useAnswer("compare", left && right ? { left, right, namespace } : undefined);
  const example = (
    <ButtonLink to={{ params: { left: "ClusterRole/edit", right: "ClusterRole/admin" } }}>edit and admin</ButtonLink>
  );
  return (
    <div className="scroll pad stack">
      <div className="fields">
        <ParamField label="A role or subject" placeholder="ClusterRole/edit" param="left" useOptions={useComparable} />
        <ParamField label="Another" placeholder="Group/NAME" param="right" useOptions={useComparable} />
        <ParamField
          label="Namespace, for subjects"
          placeholder="Cluster-wide"
          param="namespace"
          useOptions={useNamespaces}
        />
      </div>
      {left && right ? (
        <Answered query={query}>
          {({ items, both, notes, unread }) => (
            <>
              <Warnings texts={notes} />
              <Unread gaps={unread} />
              <div className="side-by-side">
                {items.map((side, index) => (
                  <Side key={index} only={side} rules={side.only} unread={unread} />
                ))}
              </div>
              <Side rules={both} unread={unread} />
            </>
          )}
        </Answered>
      ) : (
        <Empty icon={Columns2} title="Put two roles or subjects side by side" actions={example}>
          See what each may do that the other may not.
        </Empty>
      )}
    </div>
  );
}
