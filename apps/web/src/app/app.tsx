import { mainQuestionOf, showsChange } from "@rolegraph/links";
import { RBAC_GROUP } from "@rolegraph/rbac";
import type { ContextInfo } from "@rolegraph/sources";
import { MapPinOff, Scissors, Server } from "lucide-react";
import { type ReactNode, useEffect, useMemo } from "react";
import { onDemand } from "../components/on-demand.tsx";
import { cancelWork } from "../data/cancel.ts";
import { useServer } from "../data/http.ts";
import { lackOf, paramsOfContext, requestedSourceOf, type RequestedSource } from "../data/requested-source.ts";
import { SourceContext, useSource, useSourceOf } from "../data/source.ts";
import { useAnswer } from "../data/use-answer.ts";
import { useRightsEpoch } from "../data/use-rights.ts";
import { useViewer } from "../data/use-viewer.ts";
import { YamlPanel } from "../features/yaml/yaml-panel.tsx";
import { navigate, useAddress, useParam, useParams } from "../routing/address.ts";
import { toSource } from "../routing/destinations.ts";
import { Button } from "../ui/controls.tsx";
import { ButtonLink } from "../ui/link.tsx";
import { Boundary, Empty, Failed, Loading } from "../ui/states.tsx";
import { Notices } from "./notices.tsx";
import { NavigationRail } from "./rail.tsx";
import { screenCalled } from "./screens.ts";
import { SignIn } from "./sign-in.tsx";
import { BarePage, TopBar } from "./top-bar.tsx";
import "./shell.css";

const InputsPanel = onDemand(
  "inputs",
  async () => (await import("../features/inputs/inputs-panel.tsx")).InputsPanel,
  true,
);

export function App(): ReactNode {
  const server = useServer();
  const contexts = server.data?.locked ? undefined : server.data?.items;

  const epoch = useRightsEpoch(server.data?.viewer !== undefined);

  const params = useParams();
  const { context, cluster, source, data, stored } = params;
  const { screen } = useAddress();
  const origin = useMemo(
    () =>
      contexts &&
      requestedSourceOf(
        screen === "manifests" ? { source: "manifests" } : { context, cluster, source, data, stored },
        contexts,
      ),
    [contexts, context, cluster, source, data, stored, screen],
  );

  // The address always names its source in full, so that it can be copied as it stands.
  useEffect(() => {
    if (origin?.kind === "server") navigate({ params: paramsOfContext(origin.context) }, "replace");
    else if (origin && origin.kind !== "link" && source !== origin.kind)
      navigate({ params: { context: undefined, cluster: undefined, data: undefined, source: origin.kind } }, "replace");
  }, [origin, screen, source]);

  const retry = (): void => void server.refetch();
  if (server.error) return <Failed error={server.error} retry={retry} />;
  if (server.data?.locked) return <SignIn onDone={retry} />;
  if (!contexts) return <Loading />;
  const lack = origin && lackOf(params, origin, contexts);
  if (lack !== undefined) return <Unanswerable title={lack} />;
  return (
    <Boundary key={epoch}>
      {origin ? (
        <Explorer origin={origin} contexts={contexts} />
      ) : (
        <ChooseContext contexts={contexts} wanted={context} />
      )}
    </Boundary>
  );
}

function Explorer({ origin, contexts }: { origin: RequestedSource; contexts: readonly ContextInfo[] }): ReactNode {
  const address = useAddress();
  const { screen } = address;
  const source = useSourceOf(origin, contexts, showsChange(address));
  useEffect(() => {
    document.title = `${screenCalled(screen)?.title ?? "Not found"} · Rolegraph`;
  }, [screen]);
  // A change to a repository's files may bring or take a cluster.
  const [{ refetch }, filesStatus] = [
    useServer(),
    origin.kind === "server" && origin.context.kind === "files" ? source.status : undefined,
  ];
  useEffect(() => {
    if (filesStatus) void refetch();
  }, [filesStatus, refetch]);
  return (
    <SourceContext value={source}>
      <div className="shell">
        <TopBar />
        <NavigationRail />
        <main tabIndex={-1}>
          <Notices />
          <div className="stage">
            <Boundary key={screenCalled(screen)?.edits ? screen : `${source.key}/${screen}`}>
              <CurrentScreen name={screen} />
            </Boundary>
          </div>
        </main>
      </div>
    </SourceContext>
  );
}

function CurrentScreen({ name }: { name: string }): ReactNode {
  const { origin, answeredBy } = useSource();
  const summary = useAnswer("summary", {});
  const panel = useParam("panel");
  const [screen, address] = [screenCalled(name), useAddress()];
  // Whoever reads only a part of RBAC comes for their own access, not for an audit of the cluster.
  const startsWithOwn =
    useViewer() !== undefined && name === "" && summary.data?.gaps.some(({ group }) => group === RBAC_GROUP) === true;
  useEffect(() => {
    if (startsWithOwn) navigate({ screen: "me" }, "replace");
  }, [startsWithOwn]);
  if (startsWithOwn) return <Loading />;
  if (!screen) {
    return (
      <Empty
        icon={MapPinOff}
        title="There is no such screen"
        actions={<ButtonLink to={{ screen: "overview" }}>Go to the start</ButtonLink>}
      >
        The link may be damaged, or come from a newer Rolegraph.
      </Empty>
    );
  }
  const needsSource = !screen.edits && !screen.standsAlone;
  if (needsSource && summary.error) {
    return (
      <Failed error={summary.error} retry={() => void summary.refetch()}>
        <OtherSources />
      </Failed>
    );
  }
  if (summary.data?.slice !== undefined && name !== "manifests" && !mainQuestionOf(address)) {
    return (
      <Empty
        icon={Scissors}
        title={`A slice cannot show ${screen.title}`}
        actions={<Button onClick={() => window.history.back()}>Back</Button>}
      >
        This slice holds only {summary.data.slice}. For any other view, ask the sender for a link with "Everything,
        frozen".
      </Empty>
    );
  }
  if (needsSource && !summary.data) {
    return (
      <Loading
        what={origin.kind === "server" ? `Reading ${origin.context.name}` : "Analysing"}
        onCancel={answeredBy === undefined ? cancelWork : undefined}
      />
    );
  }
  return (
    <>
      <screen.view />
      {panel === "yaml" && <YamlPanel />}
      {panel === "inputs" && <InputsPanel />}
    </>
  );
}

function OtherSources(): ReactNode {
  return (
    <>
      <ButtonLink to={toSource("overview", { source: "demo" })}>Open the demo</ButtonLink>
      <ButtonLink to={toSource("manifests", { source: "manifests" })}>Paste manifests</ButtonLink>
    </>
  );
}

function Unanswerable({ title }: { title: string }): ReactNode {
  return (
    <BarePage>
      <h1 className="hidden">The link cannot be opened</h1>
      <Empty
        icon={Server}
        title={title}
        actions={<ButtonLink to={toSource("overview", {})}>Go to the start</ButtonLink>}
      >
        Open it in a Rolegraph that has what its sender's had, or ask for a link with "Everything, frozen".
      </Empty>
    </BarePage>
  );
}

function ChooseContext({
  contexts,
  wanted,
}: {
  contexts: readonly ContextInfo[];
  wanted: string | undefined;
}): ReactNode {
  const choices = contexts.map((context) => (
    <ButtonLink key={context.name} to={{ params: paramsOfContext(context) }}>
      <Server size={14} aria-hidden /> {context.name}
    </ButtonLink>
  ));
  const next =
    contexts.length > 0
      ? "Add that cluster to your kubeconfig and restart Rolegraph, or choose where to open this view."
      : "Open it in a Rolegraph that runs with a kubeconfig for that cluster.";
  return (
    <BarePage>
      <h1 className="hidden">Choose a source</h1>
      <Empty
        icon={Server}
        title={wanted === undefined ? "Choose a context" : "This link points at a cluster that is not here"}
        actions={
          <>
            {choices}
            <OtherSources />
          </>
        }
      >
        {wanted === undefined
          ? "The kubeconfig has no current context."
          : `The sender calls the cluster "${wanted}". ${next}`}
      </Empty>
    </BarePage>
  );
}
