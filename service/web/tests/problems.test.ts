import { expect, onTestFinished, test, vi } from "vitest";
import { asProblem, NO_ANSWER, Problem, problemOf } from "../src/api/problems";

test.each([
  [401, "login has ended"],
  [403, "does not allow"],
  [404, "no longer there"],
  [500, "could not do this"],
  [502, NO_ANSWER],
  [503, "database is not available"],
])("status %i is put in plain words", (status, words) => {
  const problem = problemOf(status, "jargon");
  expect(problem).toMatchObject({ status, field: null, message: expect.stringContaining(words) });
  expect(problem.message).not.toContain("jargon");
});

test("a conflict is told as a sentence, and a change of patient without the stay's number", () => {
  expect(problemOf(409, "bed `2` is taken").message).toBe("Bed 2 is taken.");
  expect(problemOf(409, "stay 4 is no longer in bed 2").message).toMatch(/^The patient\D*$/);
});

test("a refused value names its field, and only our own words about it are passed on", () => {
  const refused = (field: string, type: string) =>
    problemOf(422, [{ loc: ["body", field], type, msg: "it needs a host" }]);
  expect(refused("url", "value_error")).toMatchObject({
    field: "url",
    message: "It needs a host.",
  });
  expect(refused("score", "int_parsing")).toMatchObject({
    field: "score",
    message: expect.stringContaining("Please check"),
  });
});

test("only an unexpected failure is reported, and its text is not shown", () => {
  const reportError = vi.fn();
  vi.stubGlobal("reportError", reportError);
  onTestFinished(() => void vi.unstubAllGlobals());
  const [known, bug] = [new Problem("Choose one."), new TypeError("x is undefined")];
  expect(asProblem(known)).toBe(known);
  expect(asProblem(bug).message).toMatch(/^Something went wrong/);
  expect(reportError.mock.calls).toEqual([[bug]]);
});
