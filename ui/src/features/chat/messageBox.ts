import styles from "./chat.module.css";

export function focusMessageBox(): void {
  document.querySelector<HTMLElement>(`.${styles.input}`)?.focus();
}
