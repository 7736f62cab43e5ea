import { objectsToYaml, readManifests } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { formatResource, joinResource, ruleAllows, splitResource, uncovered } from "@rolegraph/rbac";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as any from "../../packages/rbac/src/testing/arbitraries.ts";
import { role } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph } from "../support/command.ts";
import { stateOfText } from "../support/inputs.ts";

const defaults = await stateOfText("");

test("a derived role allows what its original does among the known resources, but for the removed one", async () => {
  const known = defaults.policy.catalog.resources.map(({ group, name }) => ({ group, ...splitResource(name) }));
  for (const [rules, without] of fc.sample(
    fc.tuple(
      fc.array(any.rules, { maxLength: 4 }),
      fc.constantFrom("secrets", "pods", "pods/log", "deployments.apps/scale", "*.apps"),
    ),
    100,
  )) {
    const derived = ask(await stateOfText(objectsToYaml([role("r", rules)])), "derive", { role: "r", without }).rules;
    const isRemoved = (target) =>
      without === "*.apps"
        ? target.group === "apps"
        : `${formatResource(target.group, joinResource(target))}/`.startsWith(`${without}/`);
    const requests = known.flatMap((target) =>
      ["get", "patch"].flatMap((verb) => [undefined, "one"].map((name) => ({ ...target, verb, name }))),
    );
    const allowedBy = (list) => requests.filter((each) => list.some((given) => ruleAllows(given, each)));
    expect(allowedBy(derived)).toEqual(allowedBy(rules).filter((each) => !isRemoved(each)));
    expect(uncovered(derived, rules)).toEqual([]);
  }
});

test("edit without Secrets needs no cluster, and warns that pods still lead to them", async () => {
  const { status, stdout, stderr } = await rolegraph("derive edit --without secrets");
  const [derived] = readManifests([{ name: "", text: stdout }]).objects.roles;
  expect([status, derived.name, derived.labels, derived.selectors]).toEqual([
    0,
    "edit-without-secrets",
    undefined,
    undefined,
  ]);
  expect(stderr).toMatch(
    /warning: With pods, .*deployments\.apps.* run a pod, and so read any Secret that a pod mounts\./,
  );
});

test("it says what was spelled out or not there, leaves no old group behind, and refuses a typo", () => {
  const derived = (name, without) => ask(defaults, "derive", { role: name, without });
  expect(derived("cluster-admin", "secrets").notes).toEqual([expect.stringContaining("A wildcard was spelled out")]);
  expect(derived("view", "secrets")).toMatchObject({
    items: [],
    notes: expect.arrayContaining([expect.stringContaining("nothing to remove")]),
  });
  expect(derived("edit", "deployments").yaml).not.toMatch(/deployments[,/\]]/);
  expect(() => derived("edit", "secerts")).toThrow("Did you mean secrets?");
});
