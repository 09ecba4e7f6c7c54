import { createStore } from "@/lib/store";
import { callEngine } from "./call";
import { subscribeToEvent } from "./events";
import type { Progress } from "./generated";

const runningTasks = createStore<Progress[]>([]);

subscribeToEvent("progress", (progress) => {
  const others = runningTasks.get().filter((task) => task.id !== progress.id);
  runningTasks.set(progress.finished ? others : [...others, progress].sort((left, right) => left.id - right.id));
});

/** Returns the progress of the running tasks whose key starts with `keyPrefix`, such as `source:`. */
export function useTasks(keyPrefix = ""): Progress[] {
  return runningTasks.useValue().filter((task) => task.key.startsWith(keyPrefix));
}

export function cancelTask({ id }: Progress) {
  return callEngine("cancel_task", { id });
}
