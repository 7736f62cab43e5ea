import { whoCanParams, type ParamName } from "@rolegraph/links";
import { UserSearch } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { useNamespaces, useNothing, useResources, useVerbs } from "../../data/completions.ts";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { CompletingField } from "../../ui/completing-field.tsx";
import { Link } from "../../ui/link.tsx";
import { Empty } from "../../ui/states.tsx";
import { AllowedSubjects } from "./holders.tsx";
import "./who-can.css";

const SUGGESTIONS = [
  ["get", "secrets"],
  ["create", "pods/exec"],
  ["create", "rolebindings"],
  ["delete", "namespaces"],
  ["impersonate", "users"],
];
/** Across namespaces, one subject may have thousands of bindings. */
const BINDINGS_SHOWN = 5;
const PAGE = 60;

export function WhoCanScreen(): ReactNode {
  const params = useParams();
  const { verb = "get", resource = "", namespace, name, q, own: hideBuiltIn } = params;
  const asked = whoCanParams(params);
  const [query, more] = usePagedAnswer(
    "who-can",
    resource === "" ? undefined : { ...asked, q, hideBuiltIn, bindings: namespace ? undefined : BINDINGS_SHOWN },
    PAGE,
  );
  const set = (param: ParamName) => (value: string) =>
    navigate({ params: { [param]: value || undefined, open: undefined } });

  return (
    <div className="pane">
      <header className="heading who-can">
        <h1>Who can</h1>
        <CompletingField label="Verb" value={verb} useOptions={useVerbs} onCommit={set("verb")} />
        <CompletingField
          label="Resource or URL"
          placeholder="secrets, pods/exec, /metrics"
          value={resource}
          useOptions={useResources}
          onCommit={set("resource")}
        />
        <CompletingField
          label="Namespace"
          placeholder="Any namespace"
          value={namespace ?? ""}
          useOptions={useNamespaces}
          onCommit={set("namespace")}
        />
        <CompletingField
          label="Name"
          placeholder="Every object"
          value={name ?? ""}
          useOptions={useNothing}
          onCommit={set("name")}
        />
      </header>
      {resource === "" ? (
        <Empty
          icon={UserSearch}
          title="Ask who may make a request"
          actions={SUGGESTIONS.map(([eachVerb, eachResource]) => (
            <Link key={eachResource} className="button" to={{ params: { verb: eachVerb, resource: eachResource } }}>
              {eachVerb} {eachResource}
            </Link>
          ))}
        >
          Name a resource above, or start from one of these.
        </Empty>
      ) : (
        <Answered query={query}>
          {(answer) => (
            <AllowedSubjects answer={answer} asked={{ ...asked, q, hideBuiltIn }} anywhere={!namespace} onMore={more} />
          )}
        </Answered>
      )}
    </div>
  );
}
