import { RequestFields } from "../../components/request-fields.tsx";
import { whoCanParams } from "@rolegraph/links";
import { UserSearch } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { useNamespaces, useNothing } from "../../data/completions.ts";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { ParamField } from "../../ui/completing-field.tsx";
import { ButtonLink } from "../../ui/link.tsx";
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
  const { resource = "", namespace, q, own: hideBuiltIn } = params;
  const asked = whoCanParams(params);
  const [query, more] = usePagedAnswer(
    "who-can",
    resource === "" ? undefined : { ...asked, q, hideBuiltIn, bindings: namespace ? undefined : BINDINGS_SHOWN },
    PAGE,
  );

  return (
    <div className="pane who-can-screen">
      <header className="heading who-can">
        <h1>Who can</h1>
        <RequestFields
          value={{ verb: params.verb ?? "get", resource: params.resource }}
          onChange={(request) => navigate({ params: { ...request, open: undefined } })}
        />
        <ParamField label="Namespace" param="namespace" placeholder="Any namespace" useOptions={useNamespaces} />
        <ParamField label="Name" param="name" placeholder="Every object" useOptions={useNothing} />
      </header>
      {resource === "" ? (
        <Empty
          icon={UserSearch}
          title="Ask who may make a request"
          actions={SUGGESTIONS.map(([eachVerb, eachResource]) => (
            <ButtonLink key={eachResource} to={{ params: { verb: eachVerb, resource: eachResource } }}>
              {eachVerb} {eachResource}
            </ButtonLink>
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
