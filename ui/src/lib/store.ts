import { useSyncExternalStore } from "react";

/** Creates a store for view state that outlives a component. Engine data belongs in the query cache instead. */
export function createStore<T>(initial: T) {
  let value = initial;
  const listeners = new Set<() => void>();
  const getValue = () => value;
  const addListener = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  return {
    get: getValue,
    set(next: T) {
      value = next;
      for (const listener of listeners) listener();
    },
    useValue: () => useSyncExternalStore(addListener, getValue),
  };
}
