import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDenials } from "./parse.ts";

const SCALE =
  'deployments.apps "x" is forbidden: User "ann" cannot get resource "deployments/scale" in API group "apps" in the namespace "shop"';
const GRANT = `roles.rbac.authorization.k8s.io "r" is forbidden: user "lead" (groups=["a" "b"]) is attempting to grant RBAC permissions not currently held:
{APIGroups:[""], Resources:["pods" "secrets"], ResourceNames:["n"], Verbs:["get"]}
{NonResourceURLs:["/metrics"], Verbs:["get"]}`;

const CASES = [
  [
    SCALE,
    {
      user: "ann",
      request: {
        verb: "get",
        group: "apps",
        resource: "deployments",
        subresource: "scale",
        name: "x",
        namespace: "shop",
      },
    },
  ],
  [
    'nodes is forbidden: User "ann" cannot list resource "nodes" in API group "" at the cluster scope',
    { request: { resource: "nodes", namespace: undefined } },
  ],
  ['forbidden: User "ann" cannot get path "/metrics"', { request: { verb: "get", path: "/metrics" } }],
  [
    'User "ann" cannot list deployments.apps in the namespace "shop"',
    { request: { group: "apps", resource: "deployments" } },
  ],
  [
    GRANT,
    {
      kind: "escalation",
      groups: ["a", "b"],
      namespaced: true,
      rules: [{ resources: ["pods", "secrets"], resourceNames: ["n"] }, { nonResourceURLs: ["/metrics"] }],
    },
  ],
  [
    "spec.host: Forbidden: you do not have permission to set host fields",
    { kind: "hidden", rules: [{ resources: ["routes/custom-host"], verbs: ["create"] }] },
  ],
  [
    `pods "p" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on`,
    { needsOwner: true },
  ],
  ['pods "p" is forbidden: violates PodSecurity "restricted:latest": privileged', { kind: "other" }],
  ['pods "p" is forbidden: error looking up service account a/b', { kind: "other" }],
];

test.each(CASES)("%s is read bare, in a JSON log, and from its own text", (text, expected) => {
  const [denial, ...others] = parseDenials(text);
  expect([denial, others]).toMatchObject([expected, []]);
  expect(
    parseDenials(JSON.stringify({ level: "error", error: JSON.stringify(`failed: ${text}`), token: "t" })),
  ).toEqual([denial]);
  expect(parseDenials(denial.text)).toEqual([denial]);
});

test("several denials are found in order, each once", () => {
  const log = [...CASES, ...CASES]
    .map(([text], index) => `E1225 10:00:0${index} main.go:1] ${text}`)
    .join("\nI1225 fine\n");
  expect(parseDenials(log)).toMatchObject(CASES.map(([, expected]) => expected));
});

const meaningOf = (text) => parseDenials(text).map(({ text: _, ...meaning }) => meaning);

const WRAPPERS = [
  (text) => JSON.stringify({ msg: text }),
  (text) => `level=error err=${JSON.stringify(text)}`,
  (text) => `2026-01-02T03:04:05Z ${text}`,
];
const FRAMES = [(line) => line, (line) => `│ ${line} │`, (line) => `    ${line}`, (line) => `> ${line}`];

test("a message means the same however it was quoted, wrapped and framed", () => {
  const cut = [
    (text, width) => text.match(new RegExp(`.{1,${width}}(?= |$)|\\S+`, "gm")).map((line) => line.trim()),
    (text, width) => text.match(new RegExp(`.{1,${width}}`, "gm")),
  ];
  const pick = (choices) => fc.constantFrom(...choices);
  fc.assert(
    fc.property(
      pick(CASES.slice(0, 3).map(([text]) => text)),
      fc.array(pick(WRAPPERS), { maxLength: 2 }),
      pick(cut),
      fc.integer({ min: 30, max: 120 }),
      pick(FRAMES),
      (message, wrappers, wrap, width, frame) => {
        const quoted = wrappers.reduce((text, wrapper) => wrapper(text), message);
        expect(meaningOf(wrap(quoted, width).map(frame).join("\n"))).toEqual(meaningOf(message));
      },
    ),
    { numRuns: 300 },
  );
});

test.each([
  'deployments.apps is forbidden: User "system:serviceaccount:a:b" cannot list',
  'pods "p" is forbidden: the moon is in the wrong phase',
])("%s is not called another's denial", (text) => {
  expect(parseDenials(text)).toMatchObject([{ kind: "unknown" }]);
});

test("no text makes it fail", () => {
  const pieces = fc.oneof(fc.string(), fc.constantFrom(...`${SCALE} ${GRANT}`.split(/(?= )/)));
  fc.assert(fc.property(fc.array(pieces, { maxLength: 60 }), (parts) => Array.isArray(parseDenials(parts.join("")))));
});
