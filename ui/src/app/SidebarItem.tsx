import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { joinClasses } from "@/lib/classNames";
import { formatCount } from "@/lib/format";
import styles from "./Sidebar.module.css";

type SidebarItemProps = {
  icon: LucideIcon;
  label: string;
  current?: boolean;
  quiet?: boolean;
  /** A count or badge, rendered at the end of the row. */
  children?: ReactNode;
  onClick: () => void;
  onPointerEnter?: () => void;
};

/** Scrolls `item` into view, since a newly selected assistant may be outside the sidebar's viewport. */
function scrollIntoView(item: HTMLElement | null) {
  if (item) setTimeout(() => item.scrollIntoView({ block: "nearest" }));
}

export function SidebarItem({ icon: Icon, label, current, quiet, children, ...handlers }: SidebarItemProps) {
  return (
    <button
      ref={current ? scrollIntoView : undefined}
      type="button"
      aria-current={current ? "page" : undefined}
      className={joinClasses(styles.item, quiet && "muted")}
      {...handlers}
    >
      <Icon />
      <span dir="auto" className="grow truncate">
        {label}
      </span>
      {children}
    </button>
  );
}

export function SidebarCount({ count }: { count: number | undefined }) {
  return count ? <span className="small muted">{formatCount(count)}</span> : null;
}
