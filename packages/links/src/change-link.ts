/** A link that shows a change to someone who has neither side. */
import { bareChecks } from "@rolegraph/audit";
import { type ChangeEffects, sliceAnswering } from "@rolegraph/questions";
import type { Comparison } from "@rolegraph/sources";
import { encodeLinkData } from "./link-data.ts";
import { formatPermalink } from "./permalink.ts";
import type { ScreenName } from "./routes.ts";
import { changeParamsOf } from "./view-data.ts";

/** What a comment on a pull request can spare. */
const MAX_CHARS = 24_000;

/**
 * The whole comparison if it fits, and else the graph of the role that matters most. A cluster's objects never go in whole:
 * those who read the comment may not be allowed to list them. Undefined if nothing fits.
 */
export function linkToChange(
  { before, after, change }: Comparison,
  { causes: askCauses, checks: decided }: Pick<ChangeEffects, "causes" | "checks">,
  baseUrl: string,
  policyFiles?: readonly string[],
): string | undefined {
  const linkTo = (screen: ScreenName, params: Readonly<Record<string, string>>): string =>
    baseUrl + formatPermalink({ screen, params: new URLSearchParams({ source: "link", ...params }) });
  // Even the smallest object takes a few characters, so a large state is not packed in vain.
  const isSmall = [before, after].every(
    ({ file: { snapshot } }) =>
      !snapshot.fromCluster && snapshot.roles.length + snapshot.bindings.length < MAX_CHARS / 4,
  );
  const checks =
    decided?.problems.every(({ severity }) => severity !== "error") &&
    policyFiles &&
    bareChecks(policyFiles.map((text) => ({ name: "", text })));
  const whole =
    isSmall &&
    linkTo("changes", {
      ...(checks && { policy: checks }),
      data: encodeLinkData(before.file),
      ...changeParamsOf({ before, after, change }),
    });
  if (whole && whole.length <= MAX_CHARS) return whole;
  const [{ policy }, causes] = [after, askCauses()];
  const [role] = [...causes.items.map(({ object }) => object), ...causes.roles].flatMap((ref) => {
    const binding = ref.kind.endsWith("Binding") ? policy.binding(ref) : undefined;
    return (binding ? policy.roleOf(binding) : ref.kind.endsWith("Role") && policy.role(ref.name, ref.namespace)) || [];
  });
  const slice =
    role && after.file.slice === undefined
      ? sliceAnswering(after, ["aggregation", { role: role.name, namespace: role.namespace }])
      : undefined;
  const graph =
    role &&
    slice &&
    linkTo("roles", {
      data: encodeLinkData(slice),
      role: role.name,
      ...(role.namespace && { namespace: role.namespace }),
    });
  return graph && graph.length <= MAX_CHARS ? graph : undefined;
}
