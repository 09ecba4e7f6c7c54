import { useOperation } from "@/api";

export function useProjects() {
  return useOperation("list_projects", null);
}
