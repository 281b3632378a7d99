import { expect, test } from "vitest";
import { shadowWords } from "../src/live/shadow";
import { bed } from "./records";

/** Beds 1 to 9 are in the east ward, and 10 to 12 in the west. */
const withShadow = (...silent: number[]) =>
  Array.from({ length: 12 }, (_, index) => index + 1).map((number) =>
    bed({
      bed: String(number),
      ward: number < 10 ? "east" : "west",
      mode: silent.includes(number) ? "shadow" : "live",
    }),
  );

test.each([
  [[], null],
  [[2], "Bed 2 will not alarm"],
  [[2, 5, 10], "Beds 2, 5 and 10 will not alarm"],
  [[1, 2, 3, 4, 5, 6, 7, 8], "Beds 1, 2, 3, 4, 5, 6 and 2 more will not alarm"],
  [[2, 10, 11, 12], "the beds of west and Bed 2 will not alarm"],
  [[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], "no bed on this screen will alarm"],
])("with %j in shadow mode it says: %s", (silent, words) => {
  expect(shadowWords(withShadow(...silent))).toBe(words);
});
