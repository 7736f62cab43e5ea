import type { ObjectRef } from "@rolegraph/rbac";
import {
  Bot,
  Box,
  Cog,
  FolderOpen,
  Layers,
  Link2,
  type LucideIcon,
  Shapes,
  Shield,
  ShieldHalf,
  User,
  Users,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Destination } from "../routing/address.ts";
import { toObject } from "../routing/destinations.ts";
import { Link } from "./link.tsx";

/** One icon and one colour for each kind of object. Any other kind is a workload. */
const KINDS = new Map<string, [LucideIcon, string]>([
  ["Aggregate", [Layers, "accent"]],
  ["ClusterRole", [Shield, "cluster-role"]],
  ["Role", [ShieldHalf, "role"]],
  ["ClusterRoleBinding", [Link2, "binding"]],
  ["RoleBinding", [Link2, "binding"]],
  ["User", [User, "user"]],
  ["Group", [Users, "group"]],
  ["ServiceAccount", [Bot, "account"]],
  ["Operator", [Cog, "warn"]],
  ["Resource", [Shapes, "muted"]],
  ["Namespace", [FolderOpen, "muted"]],
]);

interface KindIconProps {
  readonly kind: string;
  readonly aggregated?: boolean;
  readonly size?: number;
}

export function KindIcon({ kind, aggregated, size = 14 }: KindIconProps): ReactNode {
  const [Icon, colour] = KINDS.get(aggregated ? "Aggregate" : kind) ?? [Box, "muted"];
  return <Icon size={size} style={{ color: `var(--${colour})` }} aria-hidden />;
}

interface RefProps {
  readonly to: ObjectRef;
  readonly target?: Destination;
  readonly aggregated?: boolean;
}

/** An object's name with its icon, as a link to where it is shown. */
export function Ref({ to, target, aggregated }: RefProps): ReactNode {
  return (
    <Link className="ref" to={target ?? toObject(to)} title={to.kind}>
      <KindIcon kind={to.kind} aggregated={aggregated} />
      <span>
        {to.namespace !== undefined && <span className="muted">{to.namespace}/</span>}
        {to.name}
      </span>
    </Link>
  );
}
