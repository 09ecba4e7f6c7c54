import { expect, test } from "vitest";
import { formatBytes, formatList, formatSentence, formatTimeAgo, formatTokens, pluralize } from "./format";

test("groups digits and pluralizes the noun", () => {
  expect([0, 1, 1234567].map((count) => pluralize(count, "skill"))).toEqual([
    "0 skills",
    "1 skill",
    "1,234,567 skills",
  ]);
});

test("rounds token counts", () => {
  expect([497, 997].map(formatTokens)).toEqual(["about 500 tokens", "about 1.0k tokens"]);
  expect([40, 1449, 9999].map(formatTokens)).toEqual(["about 40 tokens", "about 1.4k tokens", "about 10k tokens"]);
});

test("formats 1,000 or more of a unit in the next unit", () => {
  expect([999, 1500, 999_900].map(formatBytes)).toEqual(["999 B", "2 kB", "1.0 MB"]);
});

test("formats relative times, and a future time as just now", () => {
  const ages = [-5, 240, 3600, 3 * 86_400];
  expect(ages.map((age) => formatTimeAgo(0, age * 1000))).toEqual([
    "just now",
    "4 min ago",
    "1 hour ago",
    "3 days ago",
  ]);
});

test("joins list items with commas and a conjunction", () => {
  expect([[], ["a"], ["a", "b", "c"]].map(formatList)).toEqual(["", "a", "a, b and c"]);
});

test("capitalizes a message unless it starts with a skill name", () => {
  expect(formatSentence("there is no such skill")).toBe("There is no such skill.");
  expect(formatSentence("code-review is installed.")).toBe("code-review is installed.");
});
