import { ADMIN, target, type Power } from "../power.ts";
import { permission } from "../standpoint.ts";

/** Only a rule of three stars matches this request. */
const ANYTHING = permission("*", "*", "*");

export const clusterAdmin: Power = {
  name: "cluster-admin",
  title: "Is cluster-admin",
  why: "It may do anything to anything, read every Secret and give the same to anyone.",
  cis: "5.1.1",
  severity: "error",
  narrower: "Bind a role that lists what it needs.",
  moves(at) {
    const reach = at.namespace === undefined ? at.reachFor(ANYTHING) : undefined;
    return reach ? [{ action: "do anything", needs: [reach], to: [target(ADMIN)] }] : [];
  },
};
