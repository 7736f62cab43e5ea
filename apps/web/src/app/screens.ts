import { type AnswerSource } from "../data/source.ts";
import type { ScreenName } from "@rolegraph/links";
import {
  Boxes,
  CircleUser,
  ClipboardList,
  FileCode2,
  FolderOpen,
  GitCompareArrows,
  History,
  Layers,
  LayoutDashboard,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  ShieldAlert,
  Stethoscope,
  Users,
  UserSearch,
  Waypoints,
} from "lucide-react";
import type { ComponentType } from "react";
import { onDemand } from "../components/on-demand.tsx";
import { FindingsScreen } from "../features/findings/findings-screen.tsx";
import { NamespacesScreen } from "../features/namespaces/namespaces-screen.tsx";
import { OverviewScreen } from "../features/overview/overview-screen.tsx";
import { ReviewScreen } from "../features/review/review-screen.tsx";
import { RisksScreen } from "../features/risks/risks-screen.tsx";
import { RolesScreen } from "../features/roles/roles-screen.tsx";
import { MyAccessScreen } from "../features/subjects/my-access-screen.tsx";
import { SubjectsScreen } from "../features/subjects/subjects-screen.tsx";
import { WhoCanScreen } from "../features/who-can/who-can-screen.tsx";

const Changes = onDemand("changes", async () => (await import("../features/changes/changes-screen.tsx")).ChangesScreen);
const Checks = onDemand("checks", async () => (await import("../features/checks/checks-screen.tsx")).ChecksScreen);
const Explain = onDemand("explain", async () => (await import("../features/explain/explain-screen.tsx")).ExplainScreen);
const Manifests = onDemand(
  "manifests",
  async () => (await import("../features/manifests/manifests-screen.tsx")).ManifestsScreen,
);

const AccessGraph = onDemand(
  "access-graph",
  async () => (await import("../features/access-graph/access-graph-screen.tsx")).AccessGraphScreen,
);

const Fleet = onDemand("fleet", async () => (await import("../features/fleet/fleet-screen.tsx")).FleetScreen);
const Past = onDemand("history", async () => (await import("../features/history/history-screen.tsx")).HistoryScreen);

/** What people come to do. */
export type Purpose = "Browse" | "Paste" | "Audit";

export interface Screen {
  readonly purpose?: Purpose;
  readonly name: ScreenName;
  readonly title: string;
  readonly icon: LucideIcon;
  readonly view: ComponentType & { readonly preload?: () => void };
  /** The screen holds an editor, which must stay in reach whatever is wrong with the text. */
  readonly edits?: boolean;
  /** The screen is about more than the source's present state, and works while that cannot be read. */
  readonly standsAlone?: boolean;
  /** The screen is offered only to a viewer who is signed in. */
  readonly needsViewer?: boolean;
  /** Whether the source has anything to show there. Its address opens in any case. */
  readonly isOffered?: (source: AnswerSource) => boolean;
  /** It is another view of that screen's results, and is listed only while one of them is open. */
  readonly under?: ScreenName;
}

/** The first is the one that an empty address opens. */
export const SCREENS: readonly Screen[] = [
  { name: "overview", title: "Overview", icon: LayoutDashboard, view: OverviewScreen },
  { name: "me", title: "My access", icon: CircleUser, view: MyAccessScreen, needsViewer: true },
  { name: "roles", purpose: "Browse", title: "Roles", icon: Layers, view: RolesScreen },
  { name: "subjects", purpose: "Browse", title: "Subjects", icon: Users, view: SubjectsScreen },
  { name: "namespaces", purpose: "Browse", title: "Namespaces", icon: FolderOpen, view: NamespacesScreen },
  { name: "who-can", purpose: "Browse", title: "Who can", icon: UserSearch, view: WhoCanScreen },
  {
    name: "fleet",
    purpose: "Browse",
    title: "Fleet",
    icon: Boxes,
    view: Fleet,
    standsAlone: true,
    isOffered: ({ contexts }) => contexts.length > 1,
  },
  { name: "manifests", purpose: "Paste", title: "Manifests", icon: FileCode2, view: Manifests, edits: true },
  { name: "changes", purpose: "Paste", title: "Changes", icon: GitCompareArrows, view: Changes, edits: true },
  { name: "explain", purpose: "Paste", title: "Explain", icon: MessageCircleQuestion, view: Explain, edits: true },
  { name: "risks", purpose: "Audit", title: "Risks", icon: ShieldAlert, view: RisksScreen },
  { name: "access-graph", purpose: "Audit", title: "Access graph", icon: Waypoints, view: AccessGraph, under: "risks" },
  { name: "findings", purpose: "Audit", title: "Findings", icon: Stethoscope, view: FindingsScreen, under: "risks" },
  { name: "review", purpose: "Audit", title: "Review", icon: ClipboardList, view: ReviewScreen },
  { name: "checks", purpose: "Audit", title: "Checks", icon: ListChecks, view: Checks, edits: true },
  {
    name: "history",
    purpose: "Audit",
    title: "History",
    icon: History,
    view: Past,
    standsAlone: true,
    isOffered: ({ origin }) => origin.kind === "server" && origin.context.hasHistory === true,
  },
];

export function screenCalled(name: string): Screen | undefined {
  return name === "" ? SCREENS[0] : SCREENS.find((screen) => screen.name === name);
}
