import * as Menu from "@radix-ui/react-dropdown-menu";
import {
  Check,
  ChevronsUpDown,
  FileCode2,
  FlaskConical,
  FolderOpen,
  Link2,
  Server,
  type LucideIcon,
} from "lucide-react";
import { useState, type ReactNode } from "react";
import { isBlank, manifestsDraft } from "../data/draft.ts";
import { paramsOfContext } from "../data/requested-source.ts";
import { useSource, type RequestedSource } from "../data/source.ts";
import { OpenLinkDialog } from "../features/share/open-link.tsx";
import { currentAddress, navigate, type ParamChanges } from "../routing/address.ts";
import { toSource } from "../routing/destinations.ts";
import { screenCalled } from "./screens.ts";

function describe(origin: RequestedSource): [LucideIcon, string] {
  switch (origin.kind === "server" ? origin.context.kind : origin.kind) {
    case "demo":
      return [FlaskConical, "Demo cluster"];
    case "files":
      return [FolderOpen, "Files"];
    case "manifests":
      return [FileCode2, "Pasted manifests"];
    case "link":
      return [Link2, "Shared link"];
    case "cluster":
      return [Server, origin.kind === "server" ? origin.context.name : ""];
  }
}

export function SourceMenu(): ReactNode {
  const { origin, contexts } = useSource();
  const [Icon, title] = describe(origin);
  const [opening, setOpening] = useState(false);
  const choices: [RequestedSource, ParamChanges][] = [
    ...contexts.map((context): [RequestedSource, ParamChanges] => [
      { kind: "server", context },
      paramsOfContext(context),
    ]),
    [{ kind: "manifests" }, { source: "manifests" }],
  ];
  if (!contexts.some(({ kind }) => kind === "demo")) choices.push([{ kind: "demo" }, { source: "demo" }]);

  const choose = (choice: RequestedSource, params: ParamChanges): void => {
    const screen = screenCalled(currentAddress().screen)?.name ?? "overview";
    const needsText = choice.kind === "manifests" && isBlank(manifestsDraft.get());
    navigate(
      toSource(
        needsText ? "manifests" : screen === "manifests" && choice.kind !== "manifests" ? "overview" : screen,
        params,
      ),
    );
  };
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="button source" aria-label={`Source: ${title}`}>
        <Icon size={14} aria-hidden />
        <span className="clip">{title}</span>
        <ChevronsUpDown size={13} className="muted" aria-hidden />
      </Menu.Trigger>
      <Menu.Content className="popup" align="start" sideOffset={6}>
        {choices.map(([choice, params], index) => {
          const [ChoiceIcon, name] = describe(choice);
          return (
            <Menu.Item key={index} className="option" onSelect={() => choose(choice, params)}>
              <ChoiceIcon size={14} className="muted" aria-hidden />
              <span className="grow">{name}</span>
              {name === title && <Check size={14} aria-hidden />}
            </Menu.Item>
          );
        })}
        <Menu.Item className="option" onSelect={() => setOpening(true)}>
          <Link2 size={14} className="muted" aria-hidden /> Open a link…
        </Menu.Item>
      </Menu.Content>
      {opening && <OpenLinkDialog onClose={() => setOpening(false)} />}
    </Menu.Root>
  );
}
