import { createStore } from "./store";

/** Creates a store of draft texts, persisted in local storage under keys that start with `prefix`. */
export function createDraftStore(prefix: string) {
  const storageKeys = Object.keys(localStorage).filter((storageKey) => storageKey.startsWith(prefix));
  const drafts = createStore<Record<string, string | undefined>>(
    Object.fromEntries(
      storageKeys.map((storageKey) => [storageKey.slice(prefix.length), localStorage.getItem(storageKey) ?? ""]),
    ),
  );
  return {
    get: (key: string) => drafts.get()[key],
    /** Deletes the draft if `text` is undefined. */
    set(key: string, text: string | undefined) {
      drafts.set({ ...drafts.get(), [key]: text });
      if (text === undefined) localStorage.removeItem(prefix + key);
      else localStorage.setItem(prefix + key, text);
    },
    useValue: (key: string) => drafts.useValue()[key],
  };
}
