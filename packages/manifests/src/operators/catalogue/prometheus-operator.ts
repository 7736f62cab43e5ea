import type { OperatorDescription, OperatorStep, OperatorTest } from "@rolegraph/rbac";

const GROUP = "monitoring.coreos.com";
const WATCHED: OperatorTest = { all: [{ watchedBy: "--namespaces" }, { not: { listedIn: "--deny-namespaces" } }] };
const INSTANCES = {
  "--prometheus-instance-namespaces": ["prometheuses", "prometheusagents"],
  "--alertmanager-instance-namespaces": ["alertmanagers"],
  "--thanos-ruler-instance-namespaces": ["thanosrulers"],
};
const [ACCOUNT, DENY] = ["spec.serviceAccountName", "spec.arbitraryFSAccessThroughSMs.deny"];

export const prometheusOperator: OperatorDescription = {
  name: "prometheus-operator",
  title: "prometheus-operator",
  containers: [
    { image: "*prometheus-operator" },
    { image: "*prometheus-operator-fips" },
    { image: "*prometheus-rhel*-operator" },
  ],
  flags: Object.fromEntries(
    ["--namespaces", "--deny-namespaces", ...Object.keys(INSTANCES)].map((flag) => [flag, { list: true }]),
  ),
  reads: [{ group: GROUP, version: "v1", kind: "Prometheus", resource: "prometheuses", fields: [ACCOUNT, DENY] }],
  harmless: [`*.${GROUP}`],
  steps: [
    // A list of instances takes the place of both others.
    ...Object.entries(INSTANCES).map(([flag, resources]): OperatorStep => ({
      write: resources.map((each) => `${each}.${GROUP}`),
      gives: "pods",
      when: [{ any: [{ listedIn: flag }, { all: [{ flag, is: "" }, WATCHED] }] }],
      closedBy: `Start the operator with ${flag}.`,
    })),
    {
      write: [`servicemonitors.${GROUP}`],
      gives: "object-account",
      action: "have Prometheus send its own token to a target",
      accountOf: { object: "Prometheus", field: ACCOUNT, default: "default", unless: DENY },
      when: [WATCHED],
      condition: "That Prometheus selects the monitor and its namespace.",
      closedBy: "Set arbitraryFSAccessThroughSMs.deny in the Prometheus.",
    },
  ],
};
