import { demoFiles } from "@rolegraph/demo";
import { overBase, readManifests } from "@rolegraph/manifests";
import { expect, test } from "vitest";
import { decodeLinkData, encodeLinkData } from "./link-data.ts";
import { parseAddress } from "./permalink.ts";
import { sliceFor } from "./slice.ts";
import { stateOf } from "./state.ts";
import { ask } from "./table.ts";

const whole = stateOf(overBase(readManifests(demoFiles()), "defaults"));
const sliced = (view) => stateOf(decodeLinkData(encodeLinkData(sliceFor(whole, parseAddress(view)))));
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
