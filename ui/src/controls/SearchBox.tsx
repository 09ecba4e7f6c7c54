import { Search, X } from "lucide-react";
import type { KeyboardEvent } from "react";
import { joinClasses } from "@/lib/classNames";
import { IconButton } from "./Button";
import { Input } from "./Field";
import styles from "./Field.module.css";
import { Kbd } from "./Status";

type SearchBoxProps = {
  className?: string;
  label: string;
  value: string;
  onChange: (value: string) => void;
  /** Called with the first result on Enter. If unset, Enter focuses that result. */
  onEnter?: (firstResult: HTMLElement) => void;
};

/** A search input. `/` focuses it, Escape clears it, and ArrowDown focuses the first result. */
export function SearchBox({ label, value, onChange, onEnter, className }: SearchBoxProps) {
  const onKeyDown = (event: KeyboardEvent<HTMLInputElement>) => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape" && value) {
      event.stopPropagation();
      onChange("");
    }
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    const firstResult = event.currentTarget
      .closest("main, [role=dialog]")
      ?.querySelector<HTMLElement>("[data-primary]");
    if (!firstResult || event.key !== "Enter" || !onEnter) return firstResult?.focus();
    event.currentTarget.select();
    onEnter(firstResult);
  };
  return (
    <div className={joinClasses(styles.search, className)}>
      <Search />
      <Input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <span className={styles.end}>
        {value ? <IconButton icon={X} label="Clear the search" onClick={() => onChange("")} /> : <Kbd>/</Kbd>}
      </span>
    </div>
  );
}
