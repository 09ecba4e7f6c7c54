import { cancelTask, type Progress, type Source, useOperation, useTasks } from "@/api";
import { toastError } from "@/controls";

export const isBuiltIn = (source: Source) => source.link === "builtin:";

export const useSources = () => useOperation("list_sources", null);

/** Returns the running sync-all task, if any, and the per-source sync tasks. */
export function useSyncTasks() {
  const [overallTask] = useTasks("sync");
  const sourceTasks = useTasks("source:");
  return { overallTask, sourceTasks, running: overallTask ? [overallTask, ...sourceTasks] : sourceTasks };
}

export function cancelTasks(tasks: Progress[]): void {
  for (const task of tasks) cancelTask(task).catch(toastError);
}
