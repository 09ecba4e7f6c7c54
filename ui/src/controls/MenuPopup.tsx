import { Menu as Base } from "@base-ui/react/menu";
import { Check } from "lucide-react";
import { joinClasses } from "@/lib/classNames";
import type { MenuItem, MenuProps } from "./Menu";
import styles from "./Menu.module.css";

type MenuPopupProps = Omit<MenuProps, "trigger"> & { anchor: HTMLElement; onClose: () => void };

export function MenuPopup({ anchor, items, align, onClose }: MenuPopupProps) {
  return (
    <Base.Root open onOpenChange={(open) => open || onClose()}>
      <Base.Portal>
        <Base.Positioner
          anchor={anchor}
          align={align}
          sideOffset={4}
          collisionPadding={8}
          className={styles.positioner}
        >
          <Base.Popup aria-label={anchor.ariaLabel ?? anchor.textContent} finalFocus={false} className={styles.popup}>
            {items.map((item, index) => item && <MenuRow key={index} item={item} onClose={onClose} />)}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}

function MenuRow({ item, onClose }: { item: MenuItem; onClose: () => void }) {
  if (item === "separator") return <Base.Separator className={styles.separator} />;
  if ("heading" in item) return <div className={joinClasses("eyebrow", styles.heading)}>{item.heading}</div>;
  const { label, icon: Icon, note, checked, danger, disabled, onSelect } = item;
  const commonProps = {
    closeOnClick: false,
    label,
    disabled,
    className: joinClasses(styles.item, danger && styles.danger),
  };
  // `onClose` restores focus first, so that a dialog opened by `onSelect` returns focus to the trigger.
  const selectItem = () => {
    onClose();
    onSelect();
  };
  const text = (
    <>
      <span className="grow">{label}</span>
      {note && <span className="small muted">{note}</span>}
    </>
  );
  return checked === undefined ? (
    <Base.Item {...commonProps} onClick={selectItem}>
      {Icon && <Icon />}
      {text}
    </Base.Item>
  ) : (
    <Base.CheckboxItem {...commonProps} checked={checked} onCheckedChange={selectItem}>
      <Check className={checked ? undefined : styles.unchecked} />
      {text}
    </Base.CheckboxItem>
  );
}
