import { expect, onTestFinished, test, vi } from "vitest";
import { onProgress, tracked } from "./progress.ts";

test("long work reports how far it is, and quick work reports nothing", () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const reports = [];
  onProgress((progress) => reports.push(progress));
  onTestFinished(() => (vi.useRealTimers(), onProgress(() => undefined)));
  expect([...tracked("Quick", [1, 2, 3])]).toEqual([1, 2, 3]);
  for (const milliseconds of tracked("Slow", [150, 150, 150, 150, 150])) vi.setSystemTime(Date.now() + milliseconds);
  expect(reports).toEqual([2, 4].map((done) => ({ stage: "Slow", done, total: 5 })));
});
