import { formatAddress, paramsOf, parseAddress } from "@rolegraph/links";
import { expect, test } from "vitest";
import { resolve } from "./address.ts";
import { CLOSE_PANEL, toRole, toSource } from "./destinations.ts";

const FROM = parseAddress("#/subjects?context=prod&group=a&group=b&own=1&panel=proof&p.verb=get");

test.each([
  [
    { params: { group: ["c"], own: false, local: true } },
    "#/subjects?context=prod&panel=proof&p.verb=get&group=c&local=1",
  ],
  [CLOSE_PANEL, "#/subjects?context=prod&group=a&group=b&own=1"],
  [toRole({ name: "system:a b" }), "#/roles?context=prod&role=system:a%20b"],
  [toSource("risks", { source: "demo" }), "#/risks?source=demo"],
])("%j leads to %s", (destination, hash) => {
  expect(formatAddress(resolve(FROM, destination))).toBe(hash);
});

test("parameters are read as their types", () => {
  expect(paramsOf(FROM)).toMatchObject({ group: ["a", "b"], own: true, local: false, user: undefined, panel: "proof" });
});
