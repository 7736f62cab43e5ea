import { expect, test } from "vitest";
import { formatAddress, parseAddress } from "./address.ts";
import { packText } from "./link-data.ts";
import { faultOfAddress, formatPermalink } from "./permalink.ts";

const VIEW = parseAddress(`#/who-can?verb=list&resource=secrets&namespace=shop&data=${packText("{}")}&source=link`);
const LINK = formatPermalink(VIEW);
const faultOf = (hash) => faultOfAddress(parseAddress(hash));

test("a link starts with its checksum and its source, and is whole", () => {
  expect(LINK).toMatch(/^#\/who-can\?link=v2\.[0-9a-f]{8}&source=link&verb=list/);
  expect(faultOf(LINK)).toBeUndefined();
});

test("a link that is cut anywhere in its parameters is refused", () => {
  for (let length = LINK.indexOf("?") + 2; length < LINK.length; length++)
    expect(faultOf(LINK.slice(0, length)), LINK.slice(0, length)).toEqual(expect.any(String));
});

test("a link with any one character changed is refused", () => {
  for (const [at, old] of [...LINK].entries()) {
    for (const char of [..."a0&=_"].filter((each) => each !== old && at > LINK.indexOf("?")))
      expect(faultOf(LINK.slice(0, at) + char + LINK.slice(at + 1)), `${char} at ${at}`).toEqual(expect.any(String));
  }
  expect(faultOf(LINK.replace("who-can", "roles"))).toContain("checksum");
});

test.each(["&amp;", "&amp;amp;", "&amp%3B"])("ampersands that a mail program wrote as %s are mended", (mangled) => {
  expect(formatAddress(parseAddress(LINK.replaceAll("&", mangled)))).toBe(LINK);
});

test.each([
  ["#/roles?role=a&sour", '"sour="'],
  ["#/roles?role=a&source=li", '"source=li"'],
  ["#/roles?link=v3.0", "A newer Rolegraph"],
])("%s is refused with its cause", (hash, cause) => {
  expect(faultOf(hash)).toContain(cause);
});
