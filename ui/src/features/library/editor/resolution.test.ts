import { expect, test } from "vitest";
import { chooseSide, chooseSideForAll, countUnresolved, createResolution } from "./resolution";

const initial = createResolution({
  path: "SKILL.md",
  segments: [
    { kind: "conflict", line: 1, mine: "apple\n", theirs: "pear\n", both: "apple\npear\n" },
    { kind: "merged", text: "middle\n" },
    { kind: "conflict", line: 3, mine: "", theirs: "plum\n", both: null },
  ],
});

test("updates the text after each choice", () => {
  const both = chooseSide(initial, 0, "both");
  expect([both.text, countUnresolved(both)]).toEqual(["apple\npear\nmiddle\n", 1]);
  const theirs = chooseSideForAll(both, "theirs");
  expect([theirs.text, countUnresolved(theirs)]).toEqual(["pear\nmiddle\nplum\n", 0]);
});

test("retains manual edits outside the resolved conflict", () => {
  const edited = { ...initial, text: "apple\nTYPED middle\n" };
  expect(countUnresolved(edited)).toBe(2);
  expect(chooseSideForAll(edited, "theirs").text).toBe("pear\nTYPED middle\nplum\n");
});

test("counts a manually edited conflict as resolved", () => {
  expect(countUnresolved({ ...initial, text: "apple and pear\nmiddle\n" })).toBe(1);
});
