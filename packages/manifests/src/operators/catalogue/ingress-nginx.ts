import type { OperatorDescription } from "@rolegraph/rbac";

export const ingressNginx: OperatorDescription = {
  name: "ingress-nginx",
  title: "ingress-nginx",
  containers: [
    { image: "*ingress-nginx*controller*" },
    { image: "*controller*", argument: "nginx-ingress-controller" },
  ],
  flags: { "--watch-namespace": {} },
  steps: [
    {
      write: ["ingresses.networking.k8s.io"],
      gives: "own-account",
      action: "inject configuration into ingress-nginx, and read its token",
      when: [{ watchedBy: "--watch-namespace" }],
      condition: "Snippets are allowed, or a way to inject is unpatched. The project gets no more fixes.",
      closedBy: "Replace ingress-nginx, or start it with --watch-namespace.",
    },
  ],
};
