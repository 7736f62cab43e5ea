import type { ObjectRef } from "@rolegraph/rbac";
import { useParam } from "../routing/address.ts";
import { useAnswer } from "./use-answer.ts";

/** The role that the address names or, if it names none, the one most worth seeing. */
export function useOpenRole(): Omit<ObjectRef, "kind"> | undefined {
  const [name, namespace] = [useParam("role"), useParam("namespace")];
  const focus = useAnswer("summary", {}).data?.focus;
  return name === undefined ? focus : { name, namespace };
}
