/** Who can come to make one request, by steps. */
import {
  Glob,
  isUrlRequest,
  memoize,
  namespaceOf,
  namespacesIn,
  Policy,
  type PolicyRule,
  type Request,
  RequestSet,
  roleBindingScope,
  ruleAllows,
  type Subject,
} from "@rolegraph/rbac";
import { chainedCapabilitiesOf } from "../risks/capability-index.ts";
import { EscalationGraph } from "./graph.ts";
import type { PathStep } from "./paths.ts";
import { vertexIndexOf, waysToRequests } from "./ways-to-requests.ts";

export interface IndirectHolder {
  readonly subject: Subject;
  /** One of Kubernetes' default bindings allows the first step. */
  readonly fromDefaults: boolean;
  steps(): PathStep[];
}

/** One request as a set: in its own namespace, cluster-wide or, with `anywhere`, in any namespace. */
class SingleRequest extends RequestSet {
  constructor(
    policy: Policy,
    private readonly request: Request,
    private readonly anywhere: boolean,
  ) {
    const namespace = namespaceOf(request);
    const scope = {
      namespaces: anywhere ? undefined : namespace === undefined ? [] : [new Glob(Glob.escape(namespace))],
    };
    const what = isUrlRequest(request) ? { resources: [], urls: [request.path] } : { resources: [request] };
    super({ verbs: [request.verb], ...what, ...scope }, policy.catalog, namespacesIn(policy));
  }

  override isMetBy(rule: PolicyRule, boundIn: string | undefined): boolean {
    return (boundIn === undefined || this.hasNamespace(boundIn)) && ruleAllows(rule, this.request);
  }

  override *allowedBy(_: PolicyRule, boundIn: string | undefined): Generator<Request> {
    yield this.anywhere ? { ...this.request, namespace: boundIn } : this.request;
  }
}

/** The steps that give further permissions, for all subjects, and what each vertex holds. */
export const chainedGraphOf = memoize((policy: Policy) => {
  const graph = new EscalationGraph(policy, chainedCapabilitiesOf(policy));
  const starts = graph.addEveryone();
  graph.complete();
  return { starts, vertexIndex: vertexIndexOf(graph.capabilities, graph.vertices) };
});

/** Each with its own first step. A way that starts from an implicit group is listed once, for that group. */
export function indirectHolders(policy: Policy, request: Request, anywhere: boolean): IndirectHolder[] {
  const { starts, vertexIndex } = chainedGraphOf(policy);
  const isNamespaced = !isUrlRequest(request) && roleBindingScope(policy.catalog, request) === "all";
  const ways = waysToRequests(policy, new SingleRequest(policy, request, anywhere && isNamespaced), vertexIndex);
  const holders = new Map<Subject, IndirectHolder>();
  for (const [subject, start] of starts) {
    const own = ways
      .firstSteps(start)
      .flatMap((edge) => (edge.capability?.subjectBinding ? { edge, fromDefaults: edge.capability.isDefault } : []));
    const first = own.find(({ fromDefaults }) => !fromDefaults) ?? own[0];
    if (first && !holders.has(subject))
      holders.set(subject, { subject, fromDefaults: first.fromDefaults, steps: () => ways.follow(first.edge).steps });
  }
  return [...holders.values()];
}
