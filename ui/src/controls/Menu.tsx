import type { LucideIcon } from "lucide-react";
import { type ComponentProps, cloneElement, type ReactElement, useState } from "react";
import { lazyComponent } from "@/lib/lazyComponent";

export type MenuAction = {
  label: string;
  icon?: LucideIcon;
  /** Secondary text at the end of the row, such as a count. */
  note?: string;
  /** If defined, the item renders as a checkbox item. */
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  onSelect: () => void;
};

export type MenuItem = MenuAction | { heading: string } | "separator";

export type MenuProps = {
  trigger: ReactElement<ComponentProps<"button">>;
  /** Falsy entries are skipped, so that items can be conditional. */
  items: readonly (MenuItem | false | null | undefined)[];
  align?: "start" | "end";
};

const MenuPopup = lazyComponent(async () => (await import("./MenuPopup")).MenuPopup);

/** Mounts the popup only while open, so that a menu on every row of a list is cheap. */
export function Menu({ trigger, items, align = "end" }: MenuProps) {
  const [anchor, setAnchor] = useState<HTMLElement>();
  const closeMenu = () => {
    anchor?.focus({ preventScroll: true });
    setAnchor(undefined);
  };
  return (
    <>
      {cloneElement(trigger, {
        "aria-haspopup": "menu",
        "aria-expanded": Boolean(anchor),
        onPointerEnter: MenuPopup.preload,
        onClick: ({ currentTarget }) => setAnchor(anchor ? undefined : currentTarget),
      })}
      {anchor && <MenuPopup anchor={anchor} items={items} align={align} onClose={closeMenu} />}
    </>
  );
}
