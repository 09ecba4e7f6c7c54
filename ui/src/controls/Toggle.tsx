import type { ComponentProps, ReactNode } from "react";
import { joinClasses } from "@/lib/classNames";
import styles from "./Toggle.module.css";

type ToggleProps = {
  label: string;
  /** Hides `label` visually; it remains the accessible name. */
  hideLabel?: boolean;
  hint?: ReactNode;
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
};

function Toggle({ role, label, hideLabel, hint, onChange, ...rest }: ToggleProps & { role?: "switch" }) {
  return (
    <label className={styles.toggle}>
      <input
        type="checkbox"
        role={role}
        aria-label={label}
        className={role ? styles.switch : styles.checkbox}
        onChange={(event) => onChange(event.target.checked)}
        {...rest}
      />
      {!hideLabel && (
        <span className={styles.text}>
          {label} {hint && <span className={joinClasses("small muted", styles.text)}>{hint}</span>}
        </span>
      )}
    </label>
  );
}

/** A toggle for a setting that is saved immediately. */
export function Switch(props: ToggleProps) {
  return <Toggle role="switch" {...props} />;
}

export function Checkbox(props: ToggleProps) {
  return <Toggle {...props} />;
}

/** A radio input, which the caller must wrap in a `label`. */
export function Radio(props: ComponentProps<"input">) {
  return <input type="radio" className={joinClasses(styles.checkbox, styles.radio)} {...props} />;
}
