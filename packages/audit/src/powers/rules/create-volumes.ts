import { endIf, type Power } from "../power.ts";
import { permission } from "../standpoint.ts";

export const createVolumes: Power = {
  name: "create-volumes",
  title: "Can create PersistentVolumes",
  why: "A hostPath volume hands the node's file system to any pod that claims it, past Pod Security.",
  cis: "5.1.9",
  severity: "warning",
  moves: endIf(
    permission("create", "", "persistentvolumes"),
    "create a hostPath volume",
    "node",
    "A pod claims the volume.",
  ),
};
