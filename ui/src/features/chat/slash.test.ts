import { expect, test } from "vitest";
import { completeCommand, insertSkill, suggestCommands } from "./slash";

const skills = ["code-review", "review-plan", "review"].map((name) => ({ name, description: "" }));
const listSuggestedNames = (text: string) =>
  suggestCommands({ text, caret: text.length }, skills).map(({ name }) => name);

test("ranks exact and prefix matches first, and ignores paths", () => {
  expect(listSuggestedNames("/Review")).toEqual(["review", "review-plan", "code-review"]);
  expect(listSuggestedNames("/rel")).toEqual(["reload"]);
  expect(listSuggestedNames("then /rel")).toEqual([]);
  expect(listSuggestedNames("see src/review")).toEqual([]);
  expect(listSuggestedNames("/review now")).toEqual([]);
});

test("replaces the whole word at the caret on completion", () => {
  expect(completeCommand({ text: "use /revw now", caret: 8 }, "review")).toEqual({
    text: "use /review now",
    caret: 12,
  });
});

test("uses existing text as the arguments of an inserted skill", () => {
  expect(insertSkill("this file", "review").text).toBe("/review this file");
  expect(insertSkill("/plan it", "review").text).toBe("/plan it /review ");
});
