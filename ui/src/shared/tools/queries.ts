import { useOperation } from "@/api";

export function useTools() {
  return useOperation("list_tools", null).data ?? [];
}

export function useApplied() {
  return useOperation("list_applied", null).data ?? [];
}
