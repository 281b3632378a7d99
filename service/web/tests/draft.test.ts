import { expect, test } from "vitest";
import { overlay } from "../src/ui/draft";

const EDITS = { note: { typed: "mine", over: "old" } };

test("untouched fields follow what is saved, and do not count as changed", () => {
  expect(overlay({ note: "old", score: "7" }, EDITS)).toEqual({
    values: { note: "mine", score: "7" },
    saved: { note: "old", score: "7" },
    changed: ["note"],
    overtaken: [],
  });
});

test("what was typed stays when someone else saves that field, and is flagged", () => {
  expect(overlay({ note: "theirs" }, EDITS)).toMatchObject({
    values: { note: "mine" },
    overtaken: ["note"],
  });
});

test("an edit is no change once it is saved, or if its field is gone", () => {
  expect(overlay({ note: "mine" }, EDITS)).toMatchObject({ changed: [], overtaken: [] });
  expect(overlay({ score: "7" }, EDITS).values).toEqual({ score: "7" });
});

test("emptying a field is a change", () => {
  const emptied = overlay({ note: "old" }, { note: { typed: "", over: "old" } });
  expect(emptied).toMatchObject({ values: { note: "" }, changed: ["note"] });
});
