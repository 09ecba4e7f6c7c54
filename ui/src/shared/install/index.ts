import { useMutation } from "@tanstack/react-query";
import type { InstallRequest } from "@/api";
import { toastError } from "@/controls";
import type * as Flow from "./install";

// These wrappers import the install flow and its dialogs lazily.

export const installSkills: typeof Flow.installSkills = async (...args) =>
  (await import("./install")).installSkills(...args);

export const attachSkills: typeof Flow.attachSkills = async (...args) =>
  (await import("./install")).attachSkills(...args);

export const attachDependency: typeof Flow.attachDependency = async (...args) =>
  (await import("./install")).attachDependency(...args);

type CatalogSkillReference = { id: string; local_name: string | null };

/** Attaches a skill to `assistant`, and installs it first if `local_name` is null. */
export async function addSkillToAssistant({ id, local_name }: CatalogSkillReference, assistant: string): Promise<void> {
  await (local_name ? attachSkills(assistant, [local_name]) : installSkills({ from: id, assistant }));
}

/** Returns a mutation that installs `skill`, and attaches it if `assistant` is set. */
export function useAddSkill(skill: CatalogSkillReference, assistant?: string) {
  return useMutation({
    mutationFn: async () =>
      void (await (assistant ? addSkillToAssistant(skill, assistant) : installSkills({ from: skill.id }))),
    onError: toastError,
  });
}

/** Returns a mutation for `installSkills`. An error is shown in a toast unless `showsError` is true. */
export function useInstall({ showsError = false } = {}) {
  return useMutation({
    mutationFn: (request: InstallRequest) => installSkills(request),
    onError: showsError ? undefined : toastError,
  });
}
