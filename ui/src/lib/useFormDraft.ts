import { useState } from "react";

/**
 * Returns form values that persist in `storage` under `key` until `discard` is called. Use `sessionStorage`, which
 * is cleared on exit, for values that can contain a credential.
 */
export function useFormDraft<Values extends Record<string, string>>(storage: Storage, key: string, initial: Values) {
  const [values, setValues] = useState<Values>(() => ({ ...initial, ...JSON.parse(storage.getItem(key) ?? "{}") }));
  return {
    values,
    update(changes: Partial<Values>) {
      const next = { ...values, ...changes };
      setValues(next);
      storage.setItem(key, JSON.stringify(next));
    },
    discard: () => storage.removeItem(key),
  };
}
