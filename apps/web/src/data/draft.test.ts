import fc from "fast-check";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Draft } from "./draft.ts";

const EMPTY = { files: [], mode: "apply" };
const load = () => new Draft("test", EMPTY);
beforeEach(() => sessionStorage.clear());

const names = fc.constantFrom("a.yaml", "b.yaml", "__proto__");
const actions = fc.oneof(
  fc.record({
    is: fc.constant("type"),
    name: names,
    at: fc.nat(20),
    cut: fc.nat(3),
    text: fc.string({ unit: "grapheme", maxLength: 3 }),
    pause: fc.boolean(),
  }),
  fc.record({ is: fc.constant("remove"), name: names }),
  fc.record({ is: fc.constant("set"), mode: fc.string() }),
  ...["undo", "redo", "reload"].map((is) => fc.constant({ is })),
);

test("after any edits, undos and reloads, undoing passes through earlier values alone, back to the start, and redoing returns", () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const law = fc.property(fc.array(actions, { maxLength: 40, size: "max" }), (list) => {
    sessionStorage.clear();
    let draft = load();
    const seen = [EMPTY];
    for (const action of list) {
      const before = draft.get();
      if (action.is === "type") {
        const old = before.files.find(({ name }) => name === action.name)?.text ?? "";
        if (action.pause) vi.setSystemTime(Date.now() + 5000);
        draft.type(action.name, old.slice(0, action.at) + action.text + old.slice(action.at + action.cut));
      } else if (action.is === "remove")
        draft.setFiles(
          before.files.filter(({ name }) => name !== action.name),
          "removal",
        );
      else if (action.is === "set") draft.update({ mode: action.mode });
      else if (action.is === "reload") expect((draft = load()).get()).toEqual(before);
      else {
        draft[action.is]();
        expect(seen).toContainEqual(draft.get());
      }
      seen.push(draft.get());
      // A removal or a setting is a step of its own.
      if (action.is === "remove" || action.is === "set") {
        draft.undo();
        expect(draft.get()).toEqual(before);
        draft.redo();
      }
    }
    const last = draft.get();
    let steps = 0;
    for (; draft.undoLabel; steps++) {
      draft.undo();
      expect(seen).toContainEqual((draft = load()).get());
    }
    expect(draft.get()).toEqual(EMPTY);
    for (; steps > 0; steps--) draft.redo();
    expect(draft.get()).toEqual(last);
  });
  fc.assert(law, { numRuns: 200 });
});

test("loading a stored text is no edit", () => {
  const value = { ...EMPTY, files: [{ name: "a.yaml", text: "kept" }] };
  sessionStorage.setItem("test", JSON.stringify({ version: 1, value }));
  const draft = load();
  draft.undo();
  expect(draft.get()).toEqual(value);
});

test("a full store gives up the history first and then the text, and each loss is told", () => {
  // jsdom's store holds five million characters.
  sessionStorage.setItem("other", "x".repeat(5_000_000 - 1500));
  const draft = load();
  const kept = ["a".repeat(1000), "b".repeat(1000), "c".repeat(2000)].map(
    (text) => (draft.type("a.yaml", text), [draft.kept, load().get().files[0]?.text[0], load().wasLost]),
  );
  expect(kept).toEqual([
    ["all", "a", false],
    ["text", "b", false],
    ["nothing", undefined, true],
  ]);
  draft.undo();
  expect([draft.kept, load().get().files[0].text[0]]).toEqual(["text", "b"]);
});
