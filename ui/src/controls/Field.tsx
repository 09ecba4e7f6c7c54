import { ChevronDown } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, use, useId } from "react";
import { joinClasses } from "@/lib/classNames";
import styles from "./Field.module.css";
import { InlineCodeText } from "./InlineCodeText";

const FieldContext = createContext<{ id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean }>({});

type FieldProps = { label: string; hint?: ReactNode; error?: ReactNode; className?: string; children: ReactNode };

/** Associates `label`, and `error` or `hint`, with the nested `Input`, `TextArea` or `Select`. */
export function Field({ label, hint, error, className, children }: FieldProps) {
  const id = useId();
  const note = error || hint;
  const noteId = note ? `${id}-note` : undefined;
  return (
    <div className={joinClasses(styles.field, className)}>
      <label htmlFor={id}>{label}</label>
      <FieldContext value={{ id, "aria-describedby": noteId, "aria-invalid": Boolean(error) }}>{children}</FieldContext>
      {note && (
        <div
          id={noteId}
          role={error ? "alert" : undefined}
          className={joinClasses("small", error ? styles.error : "muted")}
        >
          {typeof note === "string" ? <InlineCodeText text={note} /> : note}
        </div>
      )}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return (
    <input
      dir="auto"
      autoComplete="off"
      autoCapitalize="off"
      spellCheck={false}
      className={joinClasses(styles.input, className)}
      {...use(FieldContext)}
      {...rest}
    />
  );
}

export function TextArea({ className, ...rest }: ComponentProps<"textarea">) {
  return (
    <textarea
      dir="auto"
      className={joinClasses(styles.input, styles.area, className)}
      {...use(FieldContext)}
      {...rest}
    />
  );
}

type SelectProps<Value extends string> = Omit<ComponentProps<"select">, "value" | "onChange" | "size"> & {
  value: Value;
  options: readonly { value: Value; label: string }[];
  onChange: (value: Value) => void;
  size?: "small" | "medium";
};

/** A native select, cheap enough for every row of a list. Outside a `Field`, it requires `aria-label`. */
export function Select<Value extends string>({ options, onChange, size, className, ...rest }: SelectProps<Value>) {
  return (
    <span className={joinClasses(styles.select, size === "small" && styles.small, className)}>
      <select
        className={styles.input}
        onChange={(event) => onChange(event.target.value as Value)}
        {...use(FieldContext)}
        {...rest}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}
