import { expect, test } from "vitest";
import { remoteFolderOf, repositoryNameOf } from "./addresses.ts";

test.each([
  "https://github.com/Team/Infra",
  "https://user:token@github.com:443/team/infra.git/",
  "http://www.github.com/team/infra",
  "git@github.com:team/infra.git",
  "ssh://git@github.com/team/infra",
  "ssh://git@github.com:team/infra",
  "ssh://git@ssh.github.com:443/team/infra.git",
  "git::https://github.com/team/infra?token=a",
])("%s is one repository, however it is spelt", (url) => {
  expect(repositoryNameOf(url)).toBe("github.com/team/infra");
});

test("Azure's two forms are one repository, and a look-alike is another", () => {
  expect(repositoryNameOf("git@ssh.dev.azure.com:v3/a/b/c")).toBe(
    repositoryNameOf("https://a@dev.azure.com/a/b/_git/c"),
  );
  for (const url of ["https://github.com@other.test/team/infra", "https://other.test/@github.com/team/infra"])
    expect(repositoryNameOf(url)).toMatch(/^other\.test\//);
});

test.each([
  ["github.com/a/b/c/d?ref=v1", "https://github.com/a/b", "c/d", "v1"],
  ["https://example.test/a/b/c.git//d?version=x", "https://example.test/a/b/c.git", "d", "x"],
  ["git::https://example.test/a/b.git/c", "https://example.test/a/b.git", "c", "HEAD"],
  ["git@example.test:a/b/c?ref=v1&timeout=9", "git@example.test:a/b", "c", "v1"],
  ["https://dev.azure.com/a/b/_git/c/d", "https://dev.azure.com/a/b/_git/c", "d", "HEAD"],
])("the remote base %s is split as kustomize splits it", (reference, url, folder, ref) => {
  expect(remoteFolderOf(reference)).toEqual({ url, folder, ref });
});
