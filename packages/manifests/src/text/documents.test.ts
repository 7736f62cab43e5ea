import { describe, expect, test } from "vitest";
import { documentsOf } from "./documents.ts";
import {
  BINDING,
  BINDING_JSON,
  CLEAN,
  contentOf,
  newFilePatch,
  placesOf,
  prefixed,
  ROLE,
  ROLE_JSON,
  snapshotIn,
  V1,
  yamlOf,
} from "../testing/samples.ts";
import { decodeText } from "./decode.ts";

const EXPECTED = contentOf(snapshotIn(CLEAN));
const BOTH = [ROLE_JSON, BINDING_JSON];
const pretty = (value) => JSON.stringify(value, null, 2);
const typedList = ({ apiVersion, kind, ...item }) => ({ apiVersion, kind: `${kind}List`, items: [item] });
const HELM_HEAD =
  "NAME: shop\nLAST DEPLOYED: Mon Jan  1 10:00:00 2024\nNAMESPACE: shop\nSTATUS: pending-install\nHOOKS:\nMANIFEST:\n";
const tabbed = (text) => text.replace(/^( {2})+/gm, (indent) => "\t".repeat(indent.length / 2));

test("a clean file gives its objects, each with its place", () => {
  const { roles, bindings, problems } = snapshotIn(CLEAN);
  const place = (line) => ({ namespace: "shop", source: { file: "input.yaml", line } });
  expect(roles).toEqual([{ kind: "Role", name: "reader", rules: ROLE_JSON.rules, ruleLines: [7], ...place(1) }]);
  const { roleRef, subjects } = BINDING_JSON;
  expect(bindings).toEqual([{ kind: "RoleBinding", name: "readers", roleRef, subjects, ...place(13) }]);
  expect(problems).toEqual([]);
});

describe("gives the same objects as a clean file, and true lines", () => {
  test.each([
    ["a List", yamlOf({ apiVersion: "v1", kind: "List", items: BOTH }), 4],
    ["a List in JSON", pretty({ apiVersion: "v1", kind: "List", items: BOTH }), 5],
    ["a RoleList, whose items have no kind", yamlOf(...BOTH.map(typedList)), 4],
    ["lists without items", `kind: List\nitems: []\n---\nkind: RoleList\nitems: null\n---\n${CLEAN}`, 7],
    ["concatenated JSON", BOTH.map(pretty).join(""), 1],
    ["JSON Lines", `${JSON.stringify(BINDING_JSON)}\n${JSON.stringify(ROLE_JSON)}\n`, 2],
    ["JSON between separators", `---\n${pretty(ROLE_JSON)}\n--- ${JSON.stringify(BINDING_JSON)}`, 2],
    ["JSON after a prompt", `$ kubectl get roles -o json\n${pretty(BOTH)}\n$ `, 3],
    ["JSON with a byte order mark and CRLF", `\uFEFF${pretty(BOTH).replaceAll("\n", "\r\n")}`, 2],
    ["a bare JSON array", pretty(BOTH), 2],
    ["a bare YAML array", yamlOf(BOTH), 1],
    ["helm template", `---\n# Source: a.yaml\n${ROLE}---\n# Source: b.yaml\n${BINDING}`, 3],
    ["helm install --dry-run", `${HELM_HEAD}---\n${CLEAN}\nNOTES:\n1. Run this: {{\n  export A=$(b)\n`, 8],
    ["empty and comment-only documents", `---\n---\n# nothing\n---\n${CLEAN}...\n---\n`, 5],
    ["a YAML directive", `%YAML 1.1\n---\n${CLEAN}`, 3],
    ["anchors", `${ROLE}---\n${BINDING.replace("name: readers", "name: &a readers\n  annotations: {b: *a}")}`, 1],
    ["merge keys", CLEAN.replace("  name: reader\n", "  <<: [{name: reader}, {name: other}]\n"), 1],
    ["a repeated key", CLEAN.replace("  name: reader\n", "  name: old\n  name: reader\n"), 1, "5 warning repeated-key"],
    [
      "a repeated key in JSON",
      `${JSON.stringify(ROLE_JSON).replace("{", '{"rul\\u0065s": [],\n')}\n${JSON.stringify(BINDING_JSON)}`,
      1,
      "2 warning repeated-key",
    ],
    ["byte order marks", `\uFEFF${ROLE}\uFEFF---\n${BINDING}`, 1],
    ["CRLF", `\n${CLEAN}`.replaceAll("\n", "\r\n"), 2],
    ["CR", `\n${CLEAN}`.replaceAll("\n", "\r"), 2],
    ["terminal colours", CLEAN.replace(/^(\w+):/gm, "\u001B[36m$1\u001B[0m:"), 1],
    ["tabs", tabbed(CLEAN), 1, "4 warning tabs", "16 warning tabs"],
    ["non-breaking spaces", CLEAN.replaceAll(" ", "\u00A0"), 1],
    ["zero-width spaces", CLEAN.replace("shop", "shop\u200B"), 1, "5 note zero-width-space"],
    ["curly quotes that kubectl refuses", CLEAN.replace("shop", "“shop”"), 1, "5 warning curly-quotes"],
    ["long dashes", CLEAN.replace("---", "—").replaceAll("- ", "– "), 1],
    ["a block indented as a whole", prefixed(CLEAN, "    "), 1],
    ["an indented block whose first line lost its indent", prefixed(CLEAN, "    ").trimStart(), 1],
    ["a quoted mail", prefixed(CLEAN, "> "), 1],
    ["Markdown fences", `\`\`\`yaml\n${ROLE}\`\`\`\n\n~~~\n${BINDING}~~~\n`, 2],
    [
      "prose between fences",
      `\`\`\`\n${ROLE}\`\`\`\nThen bind it:\n\`\`\`\n${BINDING}\`\`\``,
      2,
      "14 note skipped-text",
    ],
    ["shell prompts", `me@box:~$ cat a.yaml\n${ROLE}PS C:\\> type b.yaml\n${BINDING}[me@box ~]$ `, 2],
    ["cat <<EOF", `cat <<EOF | kubectl apply -f -\n${CLEAN}EOF\n`, 2],
    ["a here-document typed in a shell", `$ kubectl apply -f - <<'END'\n${prefixed(`${CLEAN}END`, "> ")}`, 2],
    ["a title", `Roles for the shop\n\n${CLEAN}`, 3, "1 note skipped-text"],
    ["a title that is a valid key", `role.yaml:\n${CLEAN}`, 2, "1 note skipped-text"],
    ["the title NOTES:", `NOTES:\n${CLEAN}`, 2],
    ["a remark below", `${CLEAN}\nDoes this look right?\n`, 1, "25 note skipped-text"],
    ["a git patch of a new file", newFilePatch("rbac.yaml", CLEAN), 5],
    [
      "a git patch with a quoted path",
      newFilePatch("a.yaml", CLEAN).replace("+++ b/a.yaml", '+++ "b/\\303\\244.yaml"'),
      5,
    ],
    [
      "a git patch that appends",
      `--- a/a.yml\n+++ b/a.yml\n@@ -9 +9,25 @@\n a: b\n${prefixed(`---\n${CLEAN}`, "+")}`,
      6,
    ],
    [
      "{{ inside a string",
      CLEAN.replace("shop\n", 'shop\n  annotations:\n    a: "{{ .b }}"\n    c: |\n      {{ d }}\n'),
      1,
    ],
  ])("%s", (_, text, line, ...problems) => {
    const snapshot = snapshotIn(text);
    expect(placesOf(snapshot)).toEqual(problems);
    expect(contentOf(snapshot)).toEqual(EXPECTED);
    expect(snapshot.roles[0].source.line).toBe(line);
  });

  const utf16 = (text) => Buffer.from(text, "utf16le");
  test.each([
    ["UTF-8 with a mark", Buffer.from(`\uFEFF${CLEAN}`)],
    ["UTF-16 as PowerShell writes it", utf16(`\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`)],

    ["big-endian UTF-16", utf16(`\uFEFF${CLEAN}`).swap16()],
    ["another encoding in a comment alone", Buffer.concat([Buffer.from("# \x93\n", "latin1"), Buffer.from(CLEAN)])],
  ])("%s", (_, bytes) => {
    const snapshot = snapshotIn(decodeText(bytes));
    expect([contentOf(snapshot), snapshot.problems]).toEqual([EXPECTED, []]);
  });
});

test.each([
  ["UTF-16 without a mark", "utf16le", "error", 1],
  ["Windows-1252", "latin1", "warning", CLEAN.split("José")[0].split("\n").length],
])("%s gets a problem that names the encoding", (_, encoding, severity, line) => {
  expect(snapshotIn(decodeText(Buffer.from(CLEAN, encoding))).problems).toMatchObject([
    { severity, source: { line }, message: expect.stringContaining("Save the file as UTF-8") },
  ]);
});

test.each([
  ["a wide space in plain YAML", "山田\u3000太郎", (name) => BINDING.replace("José", name)],
  ["a non-breaking space in quotes", "a\u00A0 b", (name) => BINDING.replace("José", `"${name}"`)],
  ["a zero-width space in YAML", "ad\u200Bmin", (name) => BINDING.replace("José", name)],
  ["a non-breaking space at its end", "admin\u00A0", (name) => BINDING.replace("José", name)],
  ["curly quotes", "“admin”", (name) => `${ROLE.replaceAll(" ", "\u00A0")}---\n${BINDING.replace("José", name)}`],
  ["a zero-width space in JSON", "admin\u200B", (name) => pretty(BINDING_JSON).replace("José", name)],
])("a user's name keeps %s", (_, name, write) => {
  expect(snapshotIn(write(name)).bindings[0].subjects).toEqual([{ kind: "User", name }]);
});

describe("names the cause and the line, and goes on with the next document", () => {
  test.each([
    ["an unquoted star", ROLE.replace("- get", "- *"), "10 error syntax", "put it in quotes"],
    ["an unquoted */scale", ROLE.replace("- get", "- */scale"), "10 error syntax", "in quotes"],
    ["an open bracket", ROLE.replace('[""]', '[""'), "8 error syntax", "never closed"],
    ["a slip in indentation", ROLE.replace("  namespace", "   namespace"), "5 error syntax", "indentation"],
    ["a key that lost its colon", ROLE.replace("rules:", "rules"), /^[67] error syntax$/, "left out"],
    ["ambiguous tabs", `${ROLE.split("  name")[0]}  labels:\n\tname: a\n`, "5 error syntax", "width of a tab"],
    ["truncated JSON", `${pretty(ROLE_JSON).slice(0, 120)}\n`, /^\d error syntax$/, "left out"],
    ["a YAML 1.1 boolean", ROLE.replace("shop", "no"), "5 error invalid-object", "not a boolean: put it in quotes"],
    ["a Helm action", ROLE.replace("reader", "{{ .Release.Name }}"), "4 error helm-template", "helm template"],
    ["a Helm condition", `{{- if .Values.rbac }}\n${ROLE}{{- end }}\n`, "1 error helm-template", "helm template"],
    [
      "a Helm include",
      ROLE.replace("rules:", '  labels:\n    {{- include "a" . }}\nrules:'),
      "7 error helm-template",
      "helm template",
    ],
    [
      "a kustomization",
      "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
      "1 error kustomize",
      "kustomize build",
    ],
    [
      "a kustomization without a version",
      "kind: Kustomization\nresources: [a]\n",
      "1 error kustomize",
      "kustomize build",
    ],
    ["a JSON patch", "- op: add\n  path: /rules/-\n  value: {}\n", "1 error kustomize", "kustomize build"],
    ["a merge patch", `${ROLE}$patch: delete\n`, "1 error kustomize", "kustomize build"],
    [
      "kubectl describe",
      "Name:         reader\nLabels:       <none>\nPolicyRule:\n  Resources  Verbs\n  ---------  -----\n  pods       [get]\n",
      "1 error kubectl-output",
      "-o yaml",
    ],
    ["a kubectl table", "NAME     CREATED AT\nreader   2024-01-02T03:04:05Z\n", "1 error kubectl-output", "-o yaml"],
    ["rules alone", ROLE.slice(ROLE.indexOf("rules:")), "1 error invalid-object", "part of an RBAC object"],
    ["one rule alone", ROLE.slice(ROLE.indexOf("  - api")), "1 error invalid-object", "part of an RBAC object"],
    ["an object under a key", `role:\n${prefixed(ROLE, "  ")}`, "1 error invalid-object", "under a key"],
    [
      "a List whose item lost its dash",
      `kind: List\nitems:\n${prefixed(ROLE, "  ")}`,
      "1 error invalid-object",
      "not a list",
    ],
    [
      "a kind in capitals",
      ROLE.replace("Role", "CLUSTERROLE"),
      "2 error invalid-object",
      "ClusterRole reader was left out: kind must be ClusterRole",
    ],
    ["no apiVersion", ROLE.slice(ROLE.indexOf("kind")), "1 error invalid-object", `must be ${V1}`],
    ["a group without a version", ROLE.replace("/v1", ""), "1 error invalid-object", `must be ${V1}`],
    ["a misspelt group", ROLE.replace("authorization", "authorisation"), "1 error invalid-object", `must be ${V1}`],
    ["a version that never was", ROLE.replace("/v1", "/v2"), "1 error invalid-object", `must be ${V1}`],
    [
      "a rule without verbs in JSON",
      `${pretty({ ...ROLE_JSON, rules: [{}] })}\n`,
      "9 error invalid-object",
      "rules[0].verbs",
    ],
  ])("%s", (_, text, place, cause) => {
    const snapshot = snapshotIn(`${text}---\n${BINDING}`);
    expect(placesOf(snapshot)).toEqual([typeof place === "string" ? place : expect.stringMatching(place)]);
    expect(snapshot.problems[0].message).toContain(cause);
    expect([snapshot.roles.length, snapshot.bindings.length]).toEqual([0, 1]);
  });
});

test("two objects without a separator are never merged in silence", () => {
  expect(placesOf(snapshotIn(ROLE + BINDING))).toContain("14 error missing-separator");
});

test("a broken line of JSON Lines harms no other", () => {
  const [role, binding] = BOTH.map((each) => JSON.stringify(each));
  const snapshot = snapshotIn(`${role}\n${role.slice(0, 80)}\n${binding}\n`);
  expect([contentOf(snapshot), placesOf(snapshot)]).toEqual([EXPECTED, ["2 error syntax"]]);
});

test("a manifest in Helm's notes is not applied, and that is said", () => {
  const snapshot = snapshotIn(`${HELM_HEAD}NOTES:\nFor example:\n${ROLE}`);
  expect([snapshot.roles, placesOf(snapshot)]).toEqual([[], ["9 note skipped-text"]]);
});

test.each([
  [
    "changes part of a file",
    "--- a/a.yaml\n+++ b/a.yaml\n@@ -9,2 +9,3 @@\n   - get\n+  - watch\n   - list\n",
    "4 error partial-patch",
  ],
  ["removes a file", `--- a/a.yaml\n+++ /dev/null\n@@ -1,11 +0,0 @@\n${prefixed(ROLE, "-")}`, "4 error partial-patch"],
  ["is cut short", newFilePatch("a.yaml", ROLE).replace("\n+      - list\n", ""), "5 error partial-patch"],
  ["follows a manifest", ROLE + newFilePatch("main.go", "package main\n"), "2 error partial-patch"],
  ["holds only code", newFilePatch("main.go", "package main\n"), "1 note skipped-text"],
])("a git patch that %s says what it could not use", (_, text, place) => {
  const snapshot = snapshotIn(text);
  expect([snapshot.roles, placesOf(snapshot)]).toEqual([[], [place]]);
});

test.each([
  ["\n", "ann\n"],
  ["\n\n", "ann\n\n"],
  ["\n---\n", "ann\n"],
  ["\n\n---\n", "ann\n\n"],
  ["\n\n---\nother: 1\n", "ann\n\n"],
])("a scalar that keeps its line ends has them all before %j", (end, name) => {
  expect([...documentsOf(`name: |+\n  ann${end}`, () => undefined)][0].value).toEqual({ name });
});
