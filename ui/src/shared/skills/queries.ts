import { useOperation } from "@/api";

/** Queries the details of `skill`, a local name or a catalog id. */
export function useSkillDetail(skill: string) {
  return useOperation("get_skill_detail", { skill });
}
