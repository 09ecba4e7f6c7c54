import { expect, test } from "vitest";
import { fitChips } from "./fitChips";

const all = { name: "All", count: 100 };
const categories = Array.from({ length: 15 }, (_, index) => ({ name: `Category ${index}`, count: 20 - index }));

test("moves overflowing chips to the menu in order", () => {
  const { visible, overflow } = fitChips(all, categories, undefined, 420, 2);
  expect(overflow.length).toBeGreaterThan(0);
  expect([...visible, ...overflow]).toEqual(categories);
  expect(fitChips(all, categories, undefined, 4000, 1).overflow).toEqual([]);
});

test("shows the selected category at any width", () => {
  expect(fitChips(all, categories, "Category 14", 0, 1).visible).toEqual([categories[14]]);
});

test("retains a selected category with no matches", () => {
  expect(fitChips(all, [], "Media", 420, 2).visible).toEqual([{ name: "Media", count: 0 }]);
});
