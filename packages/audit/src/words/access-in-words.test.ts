import { formatResource, isUrlRequest, plainRulesOf, RBAC_GROUP, requestsOf, verdictOf } from "@rolegraph/rbac";
import fc from "fast-check";
import { expect, test } from "vitest";
import { capabilitiesOf } from "../risks/capability-index.ts";
import { CAPABILITY_RULES } from "../risks/capability-rules.ts";
import { binding, overDefaults, role, rule } from "../testing/audit.ts";
import { accessInWords } from "./access-in-words.ts";
import { powersOfSteps, POWERS } from "./powers.ts";
import { TOPICS } from "./topics.ts";

function described(rules, namespace) {
  const objects = [role("given", rules), binding(namespace ? `${namespace}/b` : "b", "given", "ann")];
  const policy = overDefaults(objects);
  const held = { binding: objects[1], role: policy.role("given") };
  return { policy, held, ...accessInWords(policy, [held], namespace !== undefined) };
}

test.each([
  [[rule("*", "*", "*")], "administer", "Can do everything."],
  [[rule("get list", "*", "*")], "change", "Can read Secrets, enter pods and call the kubelet. Reads everything."],
  [
    [rule("get", "core", "secrets", "db"), rule("list", "core", "pods pods/log")],
    "read",
    "Can read certain Secrets. Reads workloads and logs.",
  ],
  [
    [rule("*", "keda.sh", "*"), rule("get", "core", "secrets")],
    "change",
    "Can read Secrets and use the access of KEDA. Changes all of keda.sh.",
  ],
  [[rule("create", RBAC_GROUP, "rolebindings")], "administer", "Can grant roles. Changes roles and bindings."],
  [[rule("get", "example.test", "secrets")], "read", "Reads secrets.example.test."],
  [[rule("get", "metrics.k8s.io", "nodes")], "read", "Reads nodes.metrics.k8s.io."],
])("%j is %s: %s", (rules, level, allows) => {
  expect(described(rules)).toMatchObject({ level, allows });
});

test("a RoleBinding gives nothing of the cluster's own resources", () => {
  expect(described([rule("list", "core", "nodes")], "a")).toMatchObject({ level: undefined, allows: "Nothing." });
});

test("whatever a summary says is allowed is allowed, and no dangerous permission is missing from it", () => {
  const requests = CAPABILITY_RULES.flatMap(({ permissions }) => permissions).filter(({ verb }) => verb !== "*");
  const rules = fc.constantFrom(...requests).chain(({ verb, group, resource, subresource }) =>
    fc.record({
      verbs: fc.constantFrom([verb], [verb], ["*"], ["list"], ["delete"]),
      apiGroups: fc.constantFrom([group], [group], [group], ["*"], ["metrics.k8s.io"]),
      resources: fc.constantFrom([subresource ? `${resource}/${subresource}` : resource], [resource], ["pods/log"]),
      resourceNames: fc.constantFrom(undefined, undefined, ["one"]),
    }),
  );
  const law = (given, namespace) => {
    const { policy, held, powers, allows } = described(given, namespace);
    const isAllowed = (request) =>
      [undefined, "one"].some((name) => {
        const isLocal = !policy.catalog.isClusterScoped(request.group, request.resource);
        const isOwn = request.resource === "namespaces" || request.verb === "bind";
        const asked = { ...request, name, namespace: isLocal || isOwn ? namespace : undefined };
        return verdictOf(policy, { user: "ann", groups: [] }, asked) === "yes";
      });
    const told = POWERS.filter(({ words, limited }) => powers.includes(words) || powers.includes(limited));
    expect(told.filter(({ permission }) => !permission.some(isAllowed))).toEqual([]);

    const written = plainRulesOf(policy, held.role).flatMap((each) => requestsOf(each, namespace, 9));
    for (const [, verb, topics] of allows.matchAll(/(Changes|Reads) (.*?)\.(?: |$)/g))
      for (const [topic, resources] of TOPICS)
        if (
          topics
            .replace("roles and", "roles &")
            .split(/, | and /)
            .includes(topic.replace(" and", " &"))
        )
          expect(
            written.some(
              (each) =>
                !isUrlRequest(each) &&
                (each.verb === "*" || /^(?:get|list|watch)$/.test(each.verb) === (verb === "Reads")) &&
                resources
                  .map((name) => (each.group === "*" ? name.replace(/\..*/, "") : name))
                  .includes(
                    formatResource(
                      each.group.replace("*", ""),
                      [each.resource, each.subresource ?? []].flat().join("/"),
                    ),
                  ),
            ),
            `${allows} ${topic}`,
          ).toBe(true);

    const covered = new Set(told.flatMap(({ permission }) => permission.map((each) => JSON.stringify(each))));
    for (const step of capabilitiesOf(policy).ofRole(held.role, namespace))
      if (!step.riskRule.isPotential && !powers.includes("do everything"))
        expect(
          powers.includes(powersOfSteps([step])[0]) ||
            step.permissions.some((each) => covered.has(JSON.stringify(each))),
          `${step.riskRule.name}: ${allows}`,
        ).toBe(true);
    for (const power of powers) expect(allows).toContain(power);
  };
  const scope = fc.constantFrom(undefined, "a", "kube-system");
  fc.assert(fc.property(fc.array(rules, { minLength: 1, maxLength: 5 }), scope, law), { numRuns: 200 });
});
