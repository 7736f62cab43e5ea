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
import { manifestsDraft } from "../data/drafts.ts";
import { isBlank } from "../data/file-draft.ts";
import { paramsOfSource, type RequestedSource } from "../data/requested-source.ts";
import { useSource } from "../data/source.ts";
import { OpenLinkDialog } from "../features/share/open-link.tsx";
import { currentAddress, navigate } from "../routing/address.ts";
import { toSource } from "../routing/destinations.ts";
import { screenCalled } from "./screens.ts";

export function describeSource(origin: RequestedSource): [LucideIcon, string] {
  switch (origin.kind === "server" ? origin.context.kind : origin.kind) {
    case "demo":
      return [FlaskConical, "Demo cluster"];
    case "files":
      return [FolderOpen, origin.kind === "server" && origin.context.name !== "files" ? origin.context.name : "Files"];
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
  const [Icon, title] = describeSource(origin);
  const [opening, setOpening] = useState(false);
  const choices: RequestedSource[] = [
    ...contexts.map((context) => ({ kind: "server", context }) as const),
    { kind: "manifests" },
  ];
  if (!contexts.some(({ kind }) => kind === "demo")) choices.push({ kind: "demo" });

  const choose = (choice: RequestedSource): void => {
    const screen = screenCalled(currentAddress().screen)?.name ?? "overview";
    const needsText = choice.kind === "manifests" && isBlank(manifestsDraft.get());
    navigate(
      toSource(
        needsText ? "manifests" : screen === "manifests" && choice.kind !== "manifests" ? "overview" : screen,
        paramsOfSource(choice),
      ),
    );
  };
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="button source" aria-label={`Source: ${title}`}>
        <Icon size={14} aria-hidden />
        {/* Cloud providers' context names differ at their ends, so a long one is cut at its start. */}
        <span className={origin.kind === "server" ? "clip start" : "clip"} title={title}>
          <bdi>{title}</bdi>
        </span>
        <ChevronsUpDown size={13} className="muted" aria-hidden />
      </Menu.Trigger>
      <Menu.Content className="popup" align="start" sideOffset={6} collisionPadding={8}>
        {contexts.filter(({ kind }) => kind === "files").length > 1 && (
          <Menu.Label className="eyebrow">Clusters in the files</Menu.Label>
        )}
        {choices.map((choice, index) => {
          const [ChoiceIcon, name] = describeSource(choice);
          return (
            <Menu.Item
              key={index}
              className={index === contexts.length && index > 1 ? "option apart" : "option"}
              onSelect={() => choose(choice)}
            >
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
