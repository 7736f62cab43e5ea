import { splitSubresource } from "@rolegraph/questions";
import { UserSearch } from "lucide-react";
import type { ReactNode } from "react";
import { navigate, useParam } from "../../app/address.ts";
import { useNamespaces, useNothing, useResources, useVerbs } from "../../data/completions.ts";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { CompletingField } from "../../ui/completing-field.tsx";
import { Link } from "../../ui/link.tsx";
import { Answered, Empty } from "../../ui/states.tsx";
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
  const [verb = "get", resource = "", namespace, name] = [
    useParam("verb"),
    useParam("resource"),
    useParam("namespace"),
    useParam("name"),
  ];
  const [q, hideBuiltIn] = [useParam("q"), useParam("own") !== undefined];
  const asked = { verb, ...splitSubresource(resource), namespace, name, anywhere: !namespace };
  const [query, more] = usePagedAnswer(
    "who-can",
    resource === "" ? undefined : { ...asked, q, hideBuiltIn, bindings: namespace ? undefined : BINDINGS_SHOWN },
    PAGE,
  );
  const set = (param: string) => (value: string) =>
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
