/** Kyverno's webhook refuses a policy that its own controller could not carry out, and says which permission is missing. */
import type { Captures, Message, ParsedDenial } from "../message.ts";
import { inQuotes, maybe, nameIn, regex, wording } from "../pattern.ts";

const ACCOUNT = regex(String.raw`(?<user>system:serviceaccount:[\w.:\n-]{1,320})`);
/** APIVERSION/KIND, perhaps with /SUBRESOURCE. */
const TARGET = regex(
  String.raw`(?:(?<group>[a-z][\w.-]{0,250})/)??(?:v\d\w{0,20}/)?(?<kind>[A-Z]\w{0,100})(?:/(?<subresource>[a-z]{0,60}))?`,
);
const PLACE = regex(String.raw`(?:(?<variable>\{\{[^}\n]{0,200}\}\})|(?<namespace>[a-z0-9][a-z0-9-]{0,62}))`);
const IN_NAMESPACE = maybe(wording` in namespace${maybe(wording`${regex(" ")}${PLACE}`)}`);

function read(found: Captures): ParsedDenial {
  const { group = "", kind = "", subresource, namespace, variable } = found;
  const verbs = (nameIn(found.verbs) ?? "").split(",");
  const resource = subresource ? `${kind}/${subresource}` : kind;
  return {
    kind: "request",
    user: nameIn(found.user),
    namespace,
    rules: [{ apiGroups: [group], resources: [resource], verbs }],
    request:
      verbs.length > 1
        ? undefined
        : { verb: verbs.join(), group, resource: kind, subresource: subresource || undefined, namespace },
    namesKinds: true,
    explanation: `Kyverno's webhook refused the policy, because Kyverno's own controller lacks this permission.${variable ? " The policy's namespace is a variable, so the controller needs the permission in every namespace." : ""}`,
  };
}

export const KYVERNO_MESSAGES: readonly Message[] = [
  wording`${ACCOUNT} does not have permissions to ${inQuotes("verbs")} resource ${TARGET}${maybe(wording`/${maybe(PLACE)}`)}`,
  wording`${ACCOUNT} requires permissions ${regex("(?<verbs>[a-z,]{1,100})")} for resource ${TARGET}${IN_NAMESPACE}`,
  wording`additional privileges are required for the service account ${inQuotes("user")}: cannot ${regex("(?<verbs>[a-z]{1,20})[/ ]")}${TARGET}${IN_NAMESPACE}`,
].map((pattern) => ({ pattern, read }));
