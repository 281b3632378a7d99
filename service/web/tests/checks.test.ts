import { expect, test } from "vitest";
import { chosenIn, nameIn, numberIn, wholeNumberIn } from "../src/ui/checks";

const problem = (words: string) =>
  expect.objectContaining({ field: "field", message: expect.stringContaining(words) });

test("a number may have a point or a comma, and lie on either limit", () => {
  const read = (text: string) => numberIn("field", text, 0, 10);
  expect(["0", " 2,5 ", "2.5", "10"].map(read)).toEqual([0, 2.5, 2.5, 10]);
  expect([" 0 ", "10"].map((text) => wholeNumberIn("field", text, 0, 10))).toEqual([0, 10]);
});

test.each(["", " ", "five", "5 s", "-1", "10.1"])("%j is no number from 0 to 10", (text) => {
  expect(() => numberIn("field", text, 0, 10)).toThrow(problem("from 0 to 10"));
});

test.each(["1,000", "1.000"])("%j is not taken for 1", (text) => {
  expect(() => numberIn("field", text, 0, 3600)).toThrow(problem("thousands"));
});

test.each(["", "2", "3.5", "3,5", "1e1", "13"])("%j is no whole number from 3 to 12", (text) => {
  expect(() => wholeNumberIn("field", text, 3, 12)).toThrow(problem("from 3 to 12"));
});

test("a name loses its spare spaces, and may have 64 characters", () => {
  expect(nameIn("field", "  ICU \t 2 ", ["ICU 1"])).toBe("ICU 2");
  expect(nameIn("field", "x".repeat(64))).toHaveLength(64);
});

test.each([
  [" ", "Enter a name"],
  ["..", "Enter a name"],
  ["1/2", "slash"],
  ["x".repeat(65), "64 characters"],
  ["icu  1", "“ICU 1” is there already"],
])("the name %j is refused", (text, words) => {
  expect(() => nameIn("field", text, ["ICU 1"])).toThrow(problem(words));
});

test("a choice must be made", () => {
  expect(chosenIn("field", "NRS")).toBe("NRS");
  expect(() => chosenIn("field", "")).toThrow(problem("Choose"));
});
