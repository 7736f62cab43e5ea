import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { writeSnapshotFile } from "./snapshot-file.ts";
import { damaged, misshapen, noise } from "./testing/damage.ts";
import {
  BINDING_JSON,
  CLEAN,
  CRD,
  deployment,
  newFilePatch,
  OPERATOR,
  prefixed,
  read,
  ROLE,
  ROLE_JSON,
  snapshotIn,
  template,
  yamlOf,
} from "./testing/samples.ts";
import { decodeText } from "./text/decode.ts";
import { objectsToYaml } from "./write.ts";

const RUNS = { numRuns: 250 };
const OBJECTS = [
  ROLE_JSON,
  BINDING_JSON,
  OPERATOR,
  CRD,
  deployment({ serviceAccountName: "a" }),
  template([{ ...ROLE_JSON, metadata: { name: "${A}" } }], [{ name: "A", value: "a" }], { labels: { a: "b" } }),
  { ...ROLE_JSON, apiVersion: "authorization.openshift.io/v1" },
  { ...BINDING_JSON, apiVersion: "authorization.openshift.io/v1", userNames: ["a"] },
  { kind: "List", items: [ROLE_JSON] },
];
const TEXTS = [
  CLEAN,
  yamlOf(...OBJECTS),
  JSON.stringify(OBJECTS, null, 1),
  OBJECTS.map((each) => JSON.stringify(each)).join("\n"),
  newFilePatch("a.yaml", CLEAN),
  `Try this:\n\`\`\`\n$ cat <<EOF\n${prefixed(CLEAN, "  ")}EOF\n\`\`\``,
  writeSnapshotFile({ snapshot: snapshotIn(CLEAN) }),
];

test.each([
  ["any bytes", fc.uint8Array().map(decodeText)],
  ["punctuation", noise],
  ["damaged manifests", damaged(TEXTS)],
  ["objects of the wrong shape", misshapen(OBJECTS).map((object) => JSON.stringify(object, null, 1))],
])("reading %s never throws, places each problem in the file, and gives a snapshot that can be stored", (_, texts) => {
  const law = fc.property(texts, (text) => {
    const snapshot = snapshotIn(text);
    const lines = text.split(/\r\n|\r|\n/).length;
    expect(snapshot.problems.filter(({ source }) => !(source.line >= 1 && source.line <= lines))).toEqual([]);
    expect(read(writeSnapshotFile({ snapshot })).base).toEqual({ snapshot });
  });
  fc.assert(law, RUNS);
});

test("any name survives being written as YAML and read again", () => {
  const [binding] = snapshotIn(CLEAN).bindings;
  const odd = fc.constantFrom(..."\u00A0\u3000\u200B\uFEFF“”‘’–—'\" \n#:*-1ay");
  const names = fc.oneof(fc.string({ unit: "grapheme", minLength: 1 }), fc.string({ unit: odd, minLength: 1 }));
  const law = fc.property(names, (name) => {
    const subjects = [{ kind: "User", name }];
    expect(snapshotIn(objectsToYaml([{ ...binding, subjects }])).bindings[0]?.subjects).toEqual(subjects);
  });
  fc.assert(law, RUNS);
});

describe("nothing from a Secret or an environment is in a snapshot or a problem", () => {
  const WORD = "hunter2";
  const secret = (data) => `apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  ${data}\n`;
  const workload = deployment({ containers: [{ image: "a", env: [{ name: WORD, value: WORD }] }] });
  const lastApplied = { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(workload) };
  const leaks = (text) => JSON.stringify(read(text)).includes(WORD);

  test.each([
    ["a Secret", secret(`${WORD}: ${WORD}`)],
    ["a repeated key", yamlOf(ROLE_JSON).replace(/^/, secret(`${WORD}: a\n  ${WORD}: b`))],
    ...["*", "!", "!a!", "!<", "&", '"\\', "[", "{{ ", "@", "%", "|"].map((mark) => [
      `a value that starts with ${mark}`,
      secret(`a: ${mark}${WORD}`),
    ]),
    ["a Secret that runs into a role", secret(`a: ${WORD}`) + ROLE],
    ["a role inside a Secret", secret(`a: |\n${prefixed(`---\n${ROLE.replace("reader", WORD)}`, "    ")}`)],
    ["a Secret in a patch", newFilePatch("a.yaml", secret(`a: ${WORD}`))],
    ["an environment", yamlOf(workload)],
    ["the last applied configuration", yamlOf({ ...workload, metadata: { name: "a", annotations: lastApplied } })],
    [
      "an operator's environment",
      yamlOf({ ...OPERATOR, spec: { install: { spec: { deployments: [{ name: "a", spec: workload.spec }] } } } }),
    ],
    [
      "a Template's parameter",
      yamlOf(template([deployment({ containers: [{ env: [{ value: "${A}" }] }] })], [{ name: "A", value: WORD }])),
    ],
  ])("%s", (_, text) => {
    expect(leaks(text)).toBe(false);
  });

  test("however the text is damaged", () => {
    const text = `${secret(`password: ${WORD}`)}---\n${yamlOf(workload)}---\n${ROLE}`;
    fc.assert(
      fc.property(damaged([text]), (each) => !leaks(each)),
      RUNS,
    );
  });
});
