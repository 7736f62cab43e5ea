import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { updateFile, writeWhole } from "./write-file.ts";

function folder() {
  const root = fs.mkdtempSync(path.join(tmpdir(), "rolegraph-write-"));
  onTestFinished(() => {
    vi.restoreAllMocks();
    fs.rmSync(root, { recursive: true });
  });
  fs.writeFileSync(path.join(root, "file"), "old");
  return (name = "") => path.join(root, name);
}

test("a file keeps its mode, its owner and a link to it, even one that leads nowhere yet", async () => {
  const at = folder();
  fs.chmodSync(at("file"), 0o640);
  if (process.getuid() === 0) fs.chownSync(at("file"), 1234, 1234);
  const { mode, uid, gid } = fs.statSync(at("file"));
  fs.symlinkSync("file", at("link"));
  fs.symlinkSync("new", at("dangling"));
  await updateFile(at("link"), (old) => `${old} and new`);
  writeWhole(at("dangling"), "first");
  expect(["file", "new"].map((name) => fs.readFileSync(at(name), "utf8"))).toEqual(["old and new", "first"]);
  expect(fs.statSync(at("file"))).toMatchObject({ mode, uid, gid });
  expect(fs.readdirSync(at()).sort()).toEqual(["dangling", "file", "link", "new"]);
});

test("a write that the disk cuts short without a word is noticed", () => {
  const at = folder();
  vi.spyOn(fs, "writeFileSync").mockImplementation((descriptor) => fs.writeSync(descriptor, "n"));
  expect(() => writeWhole(at("file"), "new")).toThrow("did not keep what was written");
  expect([fs.readdirSync(at()), fs.readFileSync(at("file"), "utf8")]).toEqual([["file"], "old"]);
});

test.each(["file.lock", "link.lock"])("a writer waits for %s, and builds on its holder's change", async (lock) => {
  const at = folder();
  fs.symlinkSync("file", at("link"));
  fs.writeFileSync(at(lock), "");
  const waiting = updateFile(at("link"), (old) => `${old}, ours`);
  fs.writeFileSync(at("file"), "theirs");
  fs.rmSync(at(lock));
  await waiting;
  expect(fs.readFileSync(at("file"), "utf8")).toBe("theirs, ours");
});
