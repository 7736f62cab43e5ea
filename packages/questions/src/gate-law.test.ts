/** A change that fails the gate when its own folder is given alone also fails it when the repository's root is given. */
import { objectsToYaml } from "@rolegraph/manifests";
import { keyOf } from "@rolegraph/rbac";
import { resolveSource } from "@rolegraph/sources";
import fc from "fast-check";
import { expect, test } from "vitest";
import { aggregated, binding, role, rule } from "../../rbac/src/testing/build.ts";
import { ask } from "./ask.ts";

const FOLDERS = ["prod", "staging", "teams/a", "teams/b", "teams/a/extra"];
const some = (...values) => fc.constantFrom(...values);

// Few names, so that folders often define the same object, or give the same access.
const object = fc.oneof(
  fc
    .tuple(
      some("ci", "ops", "shop/ci"),
      some("view", "edit", "cluster-admin", "custom", "all"),
      some("ann", "Group devs"),
    )
    .map((args) => binding(...args)),
  fc
    .tuple(
      some("custom", "feeder"),
      some("configmaps", "secrets", "pods/exec"),
      some({}, { to: "all" }, { "rbac.authorization.k8s.io/aggregate-to-view": "true" }),
    )
    .map(([name, resource, labels]) => role(name, [rule("get create", "core", resource)], { labels })),
  fc.constant(aggregated("all", { to: "all" })),
);
const objects = fc.uniqueArray(object, { selector: keyOf, maxLength: 3 });

/** Each folder defines the roles that it binds, so that alone it gives an answer and not a gap. */
function textOf(own) {
  const bound = own.flatMap(({ roleRef }) => (["custom", "all"].includes(roleRef?.name) ? roleRef.name : []));
  const lacking = [...new Set(bound)].filter((name) => !own.some((each) => each.rules && each.name === name));
  return objectsToYaml([...own, ...lacking.map((name) => role(name))]);
}

async function verdictUnder(root, before, after, params) {
  const filesOf = (folders) => ({
    files: FOLDERS.map((folder, index) => ({ name: `${folder}/rbac.yaml`, text: textOf(folders[index]) })).filter(
      ({ name }) => name.startsWith(root),
    ),
  });
  const base = { kind: "manifests", base: { kind: "defaults" }, input: filesOf(before) };
  const { about } = await resolveSource({ kind: "comparison", base, other: { input: filesOf(after) } }, {});
  return ask(about, "gate", params).verdict;
}

const POLICY = JSON.stringify({
  format: "rolegraph-policy",
  version: 1,
  checks: [{ name: "secrets", can: { verbs: "get", resources: "secrets" }, only: [] }],
});

test("no folder hides what a change does to another", async () => {
  let failures = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.tuple(...FOLDERS.map(() => objects)),
      fc.nat(FOLDERS.length - 1),
      objects,
      some({ failOn: ["gain"] }, { failOn: ["loss"] }, { failOn: ["risk"] }, { failOn: ["check"], policy: POLICY }),
      async (before, changed, replacement, params) => {
        const after = before.with(changed, replacement);
        if ((await verdictUnder(`${FOLDERS[changed]}/`, before, after, params)) !== "fail") return;
        failures++;
        expect(await verdictUnder("", before, after, params)).toBe("fail");
      },
    ),
    { numRuns: 40 },
  );
  expect(failures).toBeGreaterThan(10);
});
