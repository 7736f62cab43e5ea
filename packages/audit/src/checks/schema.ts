/** The shape of a policy file. The published JSON Schema is made from this, so the two cannot differ. */
import * as z from "zod/mini";

export const POLICY_FORMAT = "rolegraph-policy";
export const POLICY_VERSION = 1;

function buildSchemas() {
  const word = z.string().check(z.minLength(1));
  const words = (description: string, least = 1) =>
    z.union([word, z.array(word).check(z.minLength(least))]).check(z.describe(description));
  const flag = (description: string) => z.optional(z.boolean().check(z.describe(description)));
  const spelling =
    "Each is User/NAME, Group/NAME or ServiceAccount/NAMESPACE/NAME, with * and ? as wildcards, and {namespace} for the namespace of the request.";
  const can = z.strictObject({
    verbs: words('Such as get or create. "*" is every verb.'),
    resources: words(
      'As kubectl spells them: secrets, deployments.apps, pods/log, "pods/*", "*.apps", "*", or a URL such as /metrics.',
    ),
    exceptResources: z.optional(words("Resources to leave out of a wildcard.")),
    resourceNames: z.optional(words("Only requests for objects of these names, with * and ? as wildcards.")),
    namespaces: z.optional(
      words("With * and ? as wildcards. Without this key: every namespace, and the cluster scope."),
    ),
  });
  const check = z.strictObject({
    name: word.check(z.describe("What results call this check. It is unique.")),
    description: z.optional(z.string().check(z.describe("Why the rule exists. It is shown with each violation."))),
    can: can.check(z.describe("The requests that the check is about.")),
    only: z.optional(words(`Whoever else may make any such request is a violation. ${spelling}`, 0)),
    onlyIn: z.optional(
      z
        .record(word, words("Namespaces, with * and ? as wildcards."))
        .check(z.describe("For entries of only: the namespaces outside which that entry allows nothing.")),
    ),
    never: z.optional(words(`None of these may make any such request. ${spelling}`)),
    must: z.optional(words(`Each of these must be allowed every such request. ${spelling}`)),
    indirect: flag("With only or never: also by running a pod, creating a token, impersonating, binding, and so on."),
    builtIn: flag("Also count what Kubernetes' default bindings give to its own components."),
    existingNamespaces: flag("With must: a wildcard stands for the namespaces that exist, and not for later ones too."),
  });
  const file = <Check extends z.ZodMiniType>(each: Check) =>
    z.strictObject({
      $schema: z.optional(z.string()),
      format: z.literal(POLICY_FORMAT),
      version: z.literal(POLICY_VERSION),
      known: z.optional(
        words(
          "Resources, verbs, subjects and namespaces that are spelt right, although nothing that is read has them.",
          0,
        ),
      ),
      checks: z.array(each).check(z.minLength(1)),
    });
  // Checks are validated one by one, so that a mistake in one leaves the others decided.
  return { can, check, head: file(z.unknown()), file: file(check) };
}

let schemas: ReturnType<typeof buildSchemas> | undefined;

export function policySchemas(): ReturnType<typeof buildSchemas> {
  return (schemas ??= buildSchemas());
}

/** A check as it is written. */
export type CheckSpec = z.output<ReturnType<typeof buildSchemas>["check"]>;
