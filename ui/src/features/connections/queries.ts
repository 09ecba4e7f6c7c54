import { useOperation } from "@/api";

export function useProviderStatus(assistant: string) {
  return useOperation("get_provider_status", { assistant });
}
