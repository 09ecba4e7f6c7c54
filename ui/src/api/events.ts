import { listen } from "@tauri-apps/api/event";
import type { EngineEvent } from "./generated";

type EventOf<Type extends EngineEvent["type"]> = Extract<EngineEvent, { type: Type }>;

const listeners = new Set<(event: EngineEvent) => void>();

/** Starts dispatching engine events to subscribers. Must be called once, before the first query. */
export async function startListening(): Promise<void> {
  await listen<EngineEvent>("event", ({ payload }) => {
    for (const listener of listeners) listener(payload);
  });
}

/** Calls `handler` with the id of each selected native menu item. Resolves to the unsubscribe function. */
export function subscribeToMenu(handler: (itemId: string) => void): Promise<() => void> {
  return listen<string>("menu", ({ payload }) => handler(payload));
}

/** Calls `handler` for each engine event of `type`. Returns the unsubscribe function. */
export function subscribeToEvent<Type extends EngineEvent["type"]>(
  type: Type,
  handler: (event: EventOf<Type>) => void,
) {
  const listener = (event: EngineEvent) => {
    if (event.type === type) handler(event as EventOf<Type>);
  };
  listeners.add(listener);
  return () => void listeners.delete(listener);
}
