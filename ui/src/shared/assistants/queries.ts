import { type AssistantView, createQueryOptions, prefetchOperation, queryClient, useOperation } from "@/api";
import { createStore } from "@/lib/store";

/** The id of the most recently used assistant, which is the Marketplace's default target. */
export const recentAssistant = createStore<string | undefined>(undefined);

export function useAssistants() {
  return useOperation("list_assistants", null);
}

export function useAssistant(id: string | undefined) {
  return useOperation("get_assistant_view", { assistant: id ?? "" }, { enabled: id !== undefined });
}

export function prefetchAssistant(id: string): void {
  void prefetchOperation("get_assistant_view", { assistant: id });
}

/** Writes `view` to the query cache, without waiting for the change event. */
export function setAssistantQueryData(view: AssistantView): void {
  queryClient.setQueryData(createQueryOptions("get_assistant_view", { assistant: view.id }).queryKey, view);
}
