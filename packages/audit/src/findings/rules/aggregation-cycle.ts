import { joinNames } from "@rolegraph/rbac";
import { aggregate, documents } from "../examples.ts";
import type { LintRule } from "../rule.ts";

const FIRST = aggregate("name: first, labels: {feeds: second}", ["feeds: first"]);

export const aggregationCycle: LintRule = {
  name: "aggregation-cycle",
  finds:
    "Aggregated roles that select one another. They share all their rules, and keep a rule after its feeder is deleted.",
  bad: documents(FIRST, aggregate("name: second, labels: {feeds: first}", ["feeds: second"])),
  good: documents(FIRST, aggregate("name: second", ["feeds: second"])),
  ignoresBindings: true,
  *check({ graph }) {
    for (const members of graph.order.filter(({ length }) => length > 1)) {
      for (const object of members) {
        const others = joinNames(
          members.filter((each) => each !== object),
          3,
        );
        const message = `${object.name} is in a cycle with ${others}. They all get each other's rules, and keep a rule after its feeder is deleted.`;
        yield { object, severity: "warning", message };
      }
    }
  },
};
