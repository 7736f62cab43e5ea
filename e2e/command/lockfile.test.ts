/** `npm ci` warns about each package that is deprecated, or that does not run on the user's Node. */
import { minVersion, satisfies } from "semver";
import { expect, test } from "vitest";
import lockfile from "../../package-lock.json";
import manifest from "../../package.json";

const packages = Object.entries(lockfile.packages);

test("every package runs on the oldest Node that Rolegraph supports", () => {
  const oldest = minVersion(manifest.engines.node);
  const ranges = packages.flatMap(([name, { engines }]) => (engines?.node ? [{ name, range: engines.node }] : []));
  expect(ranges.map(({ name }) => name)).toContain("node_modules/vitest");
  expect(ranges.filter(({ range }) => !satisfies(oldest, range))).toEqual([]);
});

test("no package is deprecated", () => {
  expect(packages.filter(([, { deprecated }]) => deprecated).map(([name]) => name)).toEqual([]);
});
