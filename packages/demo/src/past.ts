/** The demo's last week, as the manifests that each moment lacked or had beside today's. */
import { binding, documents, role, rule } from "./writing.ts";

export interface DemoMoment {
  readonly hoursAgo: number;
  /** The names of today's objects that were not there yet. */
  readonly lacks: readonly string[];
  readonly extra: string;
  /** Nothing was recorded between the moment before and this one. */
  readonly isAfterGap?: boolean;
}

export function demoPast(): DemoMoment[] {
  const incident = binding("payments/incident", "ClusterRole admin", ["Group on-call"]);
  const debugging = role("debug-secrets", [rule("get list", "", "secrets")], {
    "shop.example/aggregate-to-observer": "true",
  });
  return [
    { hoursAgo: 168, lacks: ["migration", "contractor", "queues-edit"], extra: "" },
    { hoursAgo: 140, lacks: ["migration", "contractor"], extra: "" },
    { hoursAgo: 101, lacks: ["migration"], extra: "" },
    { hoursAgo: 76, lacks: ["migration"], extra: incident },
    { hoursAgo: 75, lacks: ["migration"], extra: documents([incident, debugging]) },
    { hoursAgo: 70, lacks: ["migration"], extra: "" },
    { hoursAgo: 52, lacks: ["migration"], extra: "" },
    { hoursAgo: 30, lacks: [], extra: "", isAfterGap: true },
    { hoursAgo: 0, lacks: [], extra: "" },
  ];
}
