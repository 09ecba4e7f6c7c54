import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import styles from "./Disclosure.module.css";

type DisclosureProps = { summary: ReactNode; defaultOpen?: boolean; children: ReactNode };

/** A collapsible section that renders `children` only while expanded. */
export function Disclosure({ summary, defaultOpen = false, children }: DisclosureProps) {
  const [open, setOpen] = useState(defaultOpen);
  return (
    <div className={styles.disclosure}>
      <button type="button" aria-expanded={open} className={styles.summary} onClick={() => setOpen(!open)}>
        {open ? <ChevronDown /> : <ChevronRight />}
        <span className="grow">{summary}</span>
      </button>
      {open && children}
    </div>
  );
}
