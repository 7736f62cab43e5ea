/** What admission says: of a permission that it checks with RBAC, or of something that is not RBAC's business. */
import { type Request, ruleFor } from "@rolegraph/rbac";
import { type Captures, type Message, type ParsedDenial, splitType } from "../message.ts";
import { bareWord, either, inQuotes, maybe, nameIn, type Pattern, regex, wording } from "../pattern.ts";

function hidden(explanation: string, request: Request, namespaced = true): ParsedDenial {
  return { kind: "hidden", explanation, rules: [ruleFor(request)], namespaced };
}

function says(kind: ParsedDenial["kind"], pattern: Pattern, explanation: string): Message {
  return { pattern, read: () => ({ kind, explanation }) };
}

export const ADMISSION_MESSAGES: readonly Message[] = [
  {
    pattern: wording`user not permitted to ${bareWord("verb")} ${either(wording`requests with`, wording`for`)} signerName ${inQuotes("signer")}`,
    hasQuotes: true,
    read(found: Captures): ParsedDenial {
      const [verb = "", signer = ""] = [nameIn(found.verb), nameIn(found.signer)];
      const request = { verb, group: "certificates.k8s.io", resource: "signers", name: signer };
      const alternatives = [{ ...request, name: signer.replace(/\/.*/, "/*") }];
      return {
        kind: "hidden",
        request,
        alternatives,
        explanation: `Admission asks RBAC whether the user may ${verb} for this signer.`,
      };
    },
  },
  {
    pattern: wording`you do not have permission to ${bareWord("change")} ${maybe(wording`the `)}${either(wording`host`, wording`subdomain`, wording`certificate`)} field${regex("s?")}`,
    read: ({ change }) =>
      hidden("OpenShift lets only holders of routes/custom-host choose a route's host or certificate.", {
        verb: nameIn(change) === "set" ? "create" : "update",
        group: "route.openshift.io",
        resource: "routes",
        subresource: "custom-host",
      }),
  },
  {
    pattern: wording`endpoint address ${bareWord("address")} is not allowed`,
    read: () =>
      hidden("OpenShift lets only holders of endpoints/restricted point Endpoints into the cluster's own networks.", {
        verb: "create",
        group: "",
        resource: "endpoints",
        subresource: "restricted",
      }),
  },
  {
    pattern: wording`cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on`,
    read: () => ({
      kind: "hidden",
      namespaced: true,
      needsOwner: true,
      explanation: "Setting blockOwnerDeletion takes update on the finalizers of the owner.",
    }),
  },
  {
    pattern: wording`cannot set an ownerRef on a resource you can't delete`,
    read({ type }: Captures): ParsedDenial {
      const explanation = "Changing an object's owners takes delete on that object.";
      return type
        ? hidden(explanation, { verb: "delete", ...splitType(nameIn(type)) })
        : { kind: "hidden", explanation };
    },
  },
  says(
    "hidden",
    wording`permission on ${either(wording`the object referenced by paramRef`, wording`all objects of the referenced paramKind`)}`,
    "Whoever writes an admission policy or its binding needs get on the objects that it takes as parameters.",
  ),
  says(
    "hidden",
    wording`unable to validate against any security context constraint`,
    "No OpenShift SCC that the pod's account may use admits the pod. Change the pod, or give the account use on an SCC that admits it.",
  ),
  says(
    "hidden",
    either(
      wording`unable to validate against any pod security policy`,
      wording`PodSecurityPolicy: unable to admit pod`,
    ),
    "No PodSecurityPolicy that the pod's account may use admits the pod. Change the pod, or give the account use on a policy that admits it.",
  ),
  says(
    "other",
    wording`violates PodSecurity`,
    "Pod Security admission refused the pod. Change the pod, or the namespace's pod-security labels.",
  ),
  says("other", wording`${either(wording`exceeded`, wording`failed`)} quota`, "A ResourceQuota refused the request."),
  says(
    "other",
    wording`${either(wording`maximum`, wording`minimum`)} ${bareWord("resource")} usage per ${either(wording`Container`, wording`Pod`, wording`PersistentVolumeClaim`)}`,
    "A LimitRange refused the request.",
  ),
  says(
    "other",
    // A webhook that passes on a refusal of its own is explained by that refusal, which has been taken out by now.
    wording`admission webhook ${inQuotes("webhook")} denied the request${regex(String.raw`(?![^\n]{0,300}\0)`)}`,
    "An admission webhook refused the request, after RBAC had allowed it.",
  ),
  says(
    "other",
    wording`ValidatingAdmissionPolicy ${inQuotes("policy")}`,
    "An admission policy refused the request, after RBAC had allowed it.",
  ),
  {
    pattern: wording`error looking up service account ${regex(String.raw`(?<account>[\w./-]{1,320})`)}`,
    read({ account = "" }: Captures): ParsedDenial {
      const [namespace, name = ""] = account.split("/");
      return {
        kind: "other",
        absentAccount: { kind: "ServiceAccount", name, namespace },
        explanation: "The pod's service account did not exist, so no pod was created.",
      };
    },
  },
  says(
    "other",
    wording`unable to create new content in namespace ${bareWord("namespace")} because it is being terminated`,
    "The namespace is being deleted.",
  ),
  says(
    "other",
    either(
      wording`You must be logged in to the server${maybe(wording` (Unauthorized)`)}`,
      regex(String.raw`\(Unauthorized\)|: Unauthorized\b`),
    ),
    "The credentials were refused, before any permission was looked at.",
  ),
];
