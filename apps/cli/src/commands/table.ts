import type { CommandDefinition } from "../command.ts";

/** Every command, in the order of the help. Adding one takes its own file and a row here. Only the one that runs is loaded. */
export const COMMANDS = new Map<string, () => Promise<{ command: CommandDefinition<never> }>>([
  ["serve", () => import("./serve.ts")],
  ["roles", () => import("./roles.ts")],
  ["access", () => import("./access.ts")],
  ["can-i", () => import("./can-i.ts")],
  ["who-can", () => import("./who-can.ts")],
  ["subjects", () => import("./subjects.ts")],
  ["review", () => import("./review.ts")],
  ["inputs", () => import("./inputs.ts")],
  ["lint", () => import("./lint.ts")],
  ["check", () => import("./check.ts")],
  ["diff", () => import("./diff.ts")],
  ["drift", () => import("./drift.ts")],
  ["record", () => import("./record.ts")],
  ["history", () => import("./history.ts")],
  ["compare", () => import("./compare.ts")],
  ["can-apply", () => import("./can-apply.ts")],
  ["explain", () => import("./explain.ts")],
  ["risks", () => import("./risks.ts")],
  ["escalations", () => import("./escalations.ts")],
  ["usage", () => import("./usage.ts")],
  ["derive", () => import("./derive.ts")],
  ["snapshot", () => import("./snapshot.ts")],
  ["link", () => import("./link.ts")],
  ["mcp", () => import("./mcp.ts")],
]);
