import { Tabs as Base } from "@base-ui/react/tabs";
import type { FocusEvent, ReactNode } from "react";
import { joinClasses } from "@/lib/classNames";
import { formatCount } from "@/lib/format";
import styles from "./Tabs.module.css";

export type Tab<Value extends string> = { value: Value; label: string; count?: number };

type TabsProps<Value extends string> = {
  label: string;
  tabs: readonly Tab<Value>[];
  value: Value;
  onChange: (value: Value) => void;
  /** Fills the remaining height and scrolls only the panel. */
  fill?: boolean;
  children: ReactNode;
};

/** Arrow-key focus selects a tab. Focus restored by a dialog must not, since the dialog may have changed the tab. */
function isFocusFromSibling({ currentTarget, relatedTarget }: FocusEvent): boolean {
  return relatedTarget?.parentElement === currentTarget.parentElement;
}

export function Tabs<Value extends string>({ label, tabs, value, onChange, fill, children }: TabsProps<Value>) {
  return (
    <Base.Root value={value} onValueChange={onChange} className={joinClasses(styles.tabs, fill && styles.fill)}>
      <Base.List aria-label={label} className={styles.list}>
        {tabs.map((tab) => (
          <Base.Tab
            key={tab.value}
            value={tab.value}
            className={styles.tab}
            onFocus={(event) => isFocusFromSibling(event) && onChange(tab.value)}
          >
            {tab.label}
            {tab.count !== undefined && ` ${formatCount(tab.count)}`}
          </Base.Tab>
        ))}
      </Base.List>
      <Base.Panel key={value} value={value} className={styles.panel}>
        {children}
      </Base.Panel>
    </Base.Root>
  );
}
