import { demoFiles } from "@rolegraph/demo";
import { readManifests } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { buildState, defaultsBase, nextState } from "@rolegraph/sources";
import { expect, test } from "vitest";
import { parseAddress } from "./address.ts";
import { decodeLinkData, encodeLinkData } from "./link-data.ts";
import { sliceFor } from "./view-slice.ts";

const whole = await buildState({ base: defaultsBase(), manifests: readManifests(demoFiles()) });
const sliced = (view) => nextState(whole, decodeLinkData(encodeLinkData(sliceFor(whole, parseAddress(view)))));
const picture = (answer) =>
  JSON.stringify(answer, (key, value) => (["source", "labels", "partial"].includes(key) ? undefined : value));
const expectSame = (slice, question, params) =>
  expect(JSON.parse(picture(ask(slice, question, params)))).toEqual(JSON.parse(picture(ask(whole, question, params))));

test("every role's slice gives the same graph and rules", () => {
  for (const { name: role, namespace } of whole.policy.snapshot.roles) {
    const slice = sliced(`#/roles?role=${role}&namespace=${namespace ?? ""}`);
    for (const question of ["aggregation", "role-rules"]) expectSame(slice, question, { role, namespace });
  }
});

test("a subject's slice gives the same matrix, names nobody else, and says that it is partial", () => {
  const slice = sliced("#/subjects?group=auditors");
  expectSame(slice, "access", { group: "auditors", namespace: "search" });
  expect(JSON.stringify(slice.file)).not.toContain("compliance-report");
  expect(ask(slice, "summary", {})).toMatchObject({ partial: true, slice: "the access of Group auditors" });
});

test("a who-can slice gives the same subjects", () => {
  expectSame(sliced("#/who-can?verb=create&resource=pods/exec"), "who-can", {
    verb: "create",
    resource: "pods",
    subresource: "exec",
    anywhere: true,
  });
});
