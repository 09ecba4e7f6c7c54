import { callEngine, type Failure } from "@/api";
import { showToast, toastError } from "@/controls";
import { formatList, formatSkillNames, pluralize } from "@/lib/format";
import { getRoute, navigateTo } from "@/shared/navigation";

/** Shows a toast with the first error in `outcomes` and the count of the remaining errors. */
export function reportErrors(outcomes: readonly { failure: Failure | null }[]): void {
  const [first, ...others] = outcomes
    .flatMap(({ failure }) => failure ?? [])
    .filter(({ code }) => code !== "cancelled");
  if (!first) return;
  const suffix = others.length > 0 ? `${pluralize(others.length, "other skill")} failed too.` : null;
  toastError({ ...first, hint: [first.hint, suffix].filter(Boolean).join(" ") });
}

export async function removeSkills(names: string[]): Promise<void> {
  const route = getRoute();
  if (route.screen === "library" && route.skill && names.includes(route.skill)) navigateTo({ screen: "library" });
  const removals = await callEngine("remove_skills", { names });
  reportErrors(removals);
  const removed = removals.filter(({ failure }) => !failure);
  if (removed.length === 0) return;
  const assistantNames = [...new Set(removed.flatMap(({ used_by }) => used_by))];
  showToast(`Moved ${formatSkillNames(removed.map(({ name }) => name))} to the trash`, {
    detail:
      assistantNames.length > 0
        ? `${formatList(assistantNames)} used ${removed.length === 1 ? "it" : "them"}.`
        : undefined,
    undo: () => undoChanges(removed.map(({ name, id }) => ({ name, id: id ?? undefined }))),
  });
}

/** Reverts the removals, updates or restores that created `entries`. An error does not abort the remaining entries. */
export async function undoChanges(entries: { name: string; id?: string }[]): Promise<void> {
  const outcomes = [];
  for (const { name, id } of entries) {
    if (id === undefined) continue;
    const failure = await callEngine("undo_change", { name, id }).then(
      () => null,
      (error: Failure) => error,
    );
    outcomes.push({ failure });
  }
  reportErrors(outcomes);
}
