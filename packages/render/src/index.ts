export { type ChartOptions, isChart, renderChart } from "./helm.ts";
export { buildKustomization, kustomizationIn, outermost } from "./kustomize.ts";
export { Revision } from "./revision.ts";
