import fc from "fast-check";
import { expect, test } from "vitest";
import { compact, uncovered } from "./covers.ts";
import { decide, verdictOf } from "./decide.ts";
import { identityOf, userNameOf } from "./identity.ts";
import { matrixOf } from "./matrix.ts";
import { Policy } from "./policy.ts";
import { realRequest, roleBindingScope } from "./real-request.ts";
import { keyOf } from "./refs.ts";
import { ruleAllows, splitResource } from "./rule.ts";
import * as any from "./testing/arbitraries.ts";
import { policyOf } from "./testing/build.ts";
import { allBindingsFor } from "./traversal.ts";
import { whoCan, whoCanAnywhere } from "./who-can.ts";

const manyRequests = fc.array(any.requests, { minLength: 30, maxLength: 30 });
const withoutImplicitGroups = (subject) =>
  subject.kind === "Group" ? { groups: [subject.name] } : { user: userNameOf(subject), groups: [] };

test("who-can and can-i agree", () => {
  fc.assert(
    fc.property(any.objects(), manyRequests, (objects, requests) => {
      const policy = policyOf(objects);
      for (const request of requests) {
        const listed = whoCan(policy, request).allowed.map(({ subject }) =>
          JSON.stringify(withoutImplicitGroups(subject)),
        );
        for (const identity of any.SUBJECTS.map(withoutImplicitGroups)) {
          expect(listed.includes(JSON.stringify(identity))).toBe(verdictOf(policy, identity, request) === "yes");
        }
      }
    }),
  );
});

test("who can anywhere is who can in some namespace, cluster-wide bindings first", () => {
  fc.assert(
    fc.property(any.objects(), manyRequests, (objects, requests) => {
      const policy = policyOf(objects);
      const subjectsOf = ({ allowed }) => allowed.map(({ subject }) => keyOf(subject));
      for (const request of requests.filter(
        (each) => each.resource && roleBindingScope(policy.catalog, each) === "all",
      )) {
        const anywhere = whoCanAnywhere(policy, { ...request, namespace: undefined });
        const each = any.NAMESPACES.flatMap((namespace) => subjectsOf(whoCan(policy, { ...request, namespace })));
        expect(subjectsOf(anywhere).toSorted()).toEqual([...new Set(each)].sort());
        for (const { matches } of anywhere.allowed) {
          const local = matches.map(({ subjectBinding }) => subjectBinding.binding.namespace !== undefined);
          expect(local).toEqual(local.toSorted());
        }
      }
    }),
  );
});

test("the matrix and can-i agree", () => {
  fc.assert(
    fc.property(any.objects(), any.subjects, any.scopes, (objects, subject, namespace) => {
      const [policy, identity] = [policyOf(objects), identityOf(subject)];
      const { rows } = matrixOf(policy, identity, namespace);
      for (const { group, name: resource } of policy.catalog.resources) {
        const cells = rows.find(({ target }) => target.group === group && target.resource === resource)?.cells;
        for (const verb of ["get", "list", "create", "patch", "delete"]) {
          const cell = cells?.find((each) => each.verb === verb);
          for (const name of ["one", "unnamed-by-any-rule", namespace ?? "two"]) {
            const request = realRequest(policy.catalog, { verb, group, ...splitResource(resource), name, namespace });
            const shown = cell !== undefined && (cell.state !== "named" || cell.names.includes(name));
            expect(shown).toBe(verdictOf(policy, identity, request) === "yes");
          }
        }
      }
    }),
  );
});

test("adding a rule or a binding to plain roles removes no access", () => {
  const plain = any.objects({ aggregation: false });
  fc.assert(
    fc.property(
      plain,
      plain,
      any.resourceRules,
      any.subjects,
      manyRequests,
      (objects, others, rule, subject, requests) => {
        const grown = [
          ...objects.map((object) => (object.rules ? { ...object, rules: [...object.rules, rule] } : object)),
          ...others.filter((each) => each.roleRef).map((each) => ({ ...each, name: `${each.name}-more` })),
        ];
        const allowed = (policy) => requests.filter((each) => verdictOf(policy, identityOf(subject), each) === "yes");
        expect(allowed(policyOf(grown))).toEqual(expect.arrayContaining(allowed(policyOf(objects))));
      },
    ),
  );
});

test("a request is allowed exactly when it has a grant, and each grant leads to a rule that allows it", () => {
  fc.assert(
    fc.property(any.objects(), any.subjects, manyRequests, (objects, subject, requests) => {
      const policy = policyOf(objects);
      for (const request of requests) {
        const { verdict, grants } = decide(policy, identityOf(subject), request);
        expect(grants.length > 0).toBe(verdict === "yes");
        for (const { role, origin, chains } of grants) {
          expect(ruleAllows(policy.role(origin.name, origin.namespace).rules[origin.index], request)).toBe(true);
          expect(chains.map((chain) => chain.at(-1) ?? role.name)).toEqual(chains.map(() => origin.name));
        }
      }
    }),
  );
});

test("what is held and what is uncovered together cover what is wanted", () => {
  const lists = fc.array(any.rules, { maxLength: 5 });
  fc.assert(
    fc.property(lists, lists, (wanted, held) => {
      const missing = uncovered(wanted, held);
      expect(uncovered(wanted, [...held, ...missing])).toEqual([]);
      expect(uncovered(missing, wanted)).toEqual([]);
    }),
  );
});

test("compacting rules changes no decision", () => {
  fc.assert(
    fc.property(fc.array(any.rules, { maxLength: 8 }), manyRequests, (rules, requests) => {
      const allowedBy = (list) => requests.map((request) => list.some((rule) => ruleAllows(rule, request)));
      expect(allowedBy(compact(rules))).toEqual(allowedBy(rules));
    }),
  );
});

test("a policy made from the previous one answers as a fresh one does", () => {
  const reasons = (policy, subject, request) =>
    decide(policy, identityOf(subject), request)
      .grants.map((grant) => JSON.stringify(grant))
      .sort();
  const indexed = (policy) =>
    [
      ...any.SUBJECTS.map((subject) => allBindingsFor(policy, identityOf(subject)).map(({ binding }) => binding)),
      ...[undefined, ...any.NAMESPACES].map((namespace) => policy.bindingsIn(namespace)),
      ...policy.snapshot.roles.map((role) => policy.bindingsTo(role)),
    ].map((bindings) => bindings.map((binding) => JSON.stringify(binding)).sort());
  fc.assert(
    fc.property(
      any.objects(),
      any.objects(),
      fc.infiniteStream(fc.nat(5)),
      any.subjects,
      manyRequests,
      (objects, others, picks, subject, requests) => {
        const previous = policyOf(objects);
        indexed(previous);
        const { snapshot } = policyOf(
          objects.flatMap((object, at) => [[], [others[at]]][picks.next().value] ?? [object]),
        );
        const [patched, fresh] = [new Policy(snapshot, previous), new Policy(snapshot)];
        expect(indexed(patched)).toEqual(indexed(fresh));
        for (const request of requests)
          expect(reasons(patched, subject, request)).toEqual(reasons(fresh, subject, request));
      },
    ),
  );
});
