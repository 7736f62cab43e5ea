import type { ScreenName } from "@rolegraph/links";
import {
  FileCode2,
  GitCompareArrows,
  Layers,
  LayoutDashboard,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  ShieldAlert,
  Stethoscope,
  Users,
  UserSearch,
} from "lucide-react";
import type { ComponentType } from "react";
import { onDemand } from "../components/on-demand.tsx";
import { FindingsScreen } from "../features/findings/findings-screen.tsx";
import { OverviewScreen } from "../features/overview/overview-screen.tsx";
import { RisksScreen } from "../features/risks/risks-screen.tsx";
import { RolesScreen } from "../features/roles/roles-screen.tsx";
import { SubjectsScreen } from "../features/subjects/subjects-screen.tsx";
import { WhoCanScreen } from "../features/who-can/who-can-screen.tsx";

const Changes = onDemand("changes", async () => (await import("../features/changes/changes-screen.tsx")).ChangesScreen);
const Checks = onDemand("checks", async () => (await import("../features/checks/checks-screen.tsx")).ChecksScreen);
const Explain = onDemand("explain", async () => (await import("../features/explain/explain-screen.tsx")).ExplainScreen);
const Manifests = onDemand(
  "manifests",
  async () => (await import("../features/manifests/manifests-screen.tsx")).ManifestsScreen,
);

export interface Screen {
  readonly name: ScreenName;
  readonly title: string;
  readonly icon: LucideIcon;
  readonly view: ComponentType & { readonly preload?: () => void };
  /** The screen holds an editor, which must stay in reach whatever is wrong with the text. */
  readonly edits?: boolean;
}

/** The first is the one that an empty address opens. */
export const SCREENS: readonly Screen[] = [
  { name: "overview", title: "Overview", icon: LayoutDashboard, view: OverviewScreen },
  { name: "roles", title: "Roles", icon: Layers, view: RolesScreen },
  { name: "subjects", title: "Subjects", icon: Users, view: SubjectsScreen },
  { name: "who-can", title: "Who can", icon: UserSearch, view: WhoCanScreen },
  { name: "findings", title: "Findings", icon: Stethoscope, view: FindingsScreen },
  { name: "risks", title: "Risks", icon: ShieldAlert, view: RisksScreen },
  { name: "checks", title: "Checks", icon: ListChecks, view: Checks, edits: true },
  { name: "changes", title: "Changes", icon: GitCompareArrows, view: Changes, edits: true },
  { name: "explain", title: "Explain", icon: MessageCircleQuestion, view: Explain, edits: true },
  { name: "manifests", title: "Manifests", icon: FileCode2, view: Manifests, edits: true },
];

export function screenCalled(name: string): Screen | undefined {
  return name === "" ? SCREENS[0] : SCREENS.find((screen) => screen.name === name);
}
