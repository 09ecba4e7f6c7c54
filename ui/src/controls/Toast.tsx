import { CircleAlert, Info, X } from "lucide-react";
import { useEffect, useState } from "react";
import { describeError, hasCode } from "@/api";
import { joinClasses } from "@/lib/classNames";
import { createStore } from "@/lib/store";
import { Button, IconButton } from "./Button";
import { InlineCodeText } from "./InlineCodeText";
import styles from "./Toast.module.css";

type ToastOptions = {
  detail?: string;
  /** Called by the Undo button, or by Ctrl/Cmd+Z while the toast is visible. */
  undo?: () => unknown;
  action?: { label: string; run: () => unknown };
};

type ToastEntry = ToastOptions & { id: number; message: string; failed?: boolean };

const MAX_TOASTS = 5;
const DURATION_MS = 4000;
const ACTION_DURATION_MS = 10_000;

const toastStore = createStore<ToastEntry[]>([]);
let nextId = 0;

function addToast(entry: Omit<ToastEntry, "id">) {
  const others = toastStore.get().filter((other) => other.message !== entry.message);
  toastStore.set([...others, { ...entry, id: nextId++ }].slice(-MAX_TOASTS));
}

function dismissToast(id: number) {
  toastStore.set(toastStore.get().filter((entry) => entry.id !== id));
}

async function runAction(id: number, run: () => unknown) {
  dismissToast(id);
  try {
    await run();
  } catch (error) {
    toastError(error);
  }
}

export function showToast(message: string, options: ToastOptions = {}): void {
  addToast({ message, ...options });
}

/** Shows `error` in a toast until it is dismissed. Use it where there is no inline `ErrorNotice`. */
export function toastError(error: unknown): void {
  if (hasCode(error, "cancelled")) return;
  const { message, hint } = describeError(error);
  addToast({ message, detail: hint, failed: true });
}

export function undoLatestAction(): void {
  const latest = toastStore.get().findLast((entry) => entry.undo);
  if (latest?.undo) void runAction(latest.id, latest.undo);
}

export function dismissErrorToasts(): void {
  toastStore.set(toastStore.get().filter(({ failed }) => !failed));
}

/** Renders the latest error toast and the latest other toast. An unexpired older toast reappears after them. */
export function ToastHost() {
  const entries = toastStore.useValue();
  const latest = [entries.findLast(({ failed }) => failed), entries.findLast(({ failed }) => !failed)];
  return (
    <section aria-label="Notifications" aria-live="polite" className={styles.host}>
      {entries.map((entry) => (
        <Toast key={entry.id} {...entry} isLatest={latest.includes(entry)} />
      ))}
    </section>
  );
}

function Toast({ id, message, detail, undo, action, failed, isLatest }: ToastEntry & { isLatest: boolean }) {
  const [isActive, setActive] = useState(false);
  const isPaused = isActive && isLatest;
  const duration = undo || action ? ACTION_DURATION_MS : DURATION_MS;
  useEffect(() => {
    if (isPaused || failed) return;
    const timer = setTimeout(() => dismissToast(id), duration);
    return () => clearTimeout(timer);
  }, [id, isPaused, failed, duration]);
  if (!isLatest) return null;
  return (
    <div
      role="status"
      className={joinClasses(styles.toast, failed && styles.failed)}
      onPointerEnter={() => setActive(true)}
      onPointerLeave={() => setActive(false)}
      onFocus={() => setActive(true)}
      onBlur={() => setActive(false)}
    >
      {failed ? <CircleAlert /> : <Info />}
      <div className={styles.text}>
        <InlineCodeText text={message} />
        {detail && (
          <div className="small muted">
            <InlineCodeText text={detail} />
          </div>
        )}
      </div>
      {action && (
        <Button size="small" onClick={() => runAction(id, action.run)}>
          {action.label}
        </Button>
      )}
      {undo && (
        <Button size="small" onClick={() => runAction(id, undo)}>
          Undo
        </Button>
      )}
      <IconButton icon={X} label="Dismiss" className={styles.dismiss} onClick={() => dismissToast(id)} />
    </div>
  );
}
