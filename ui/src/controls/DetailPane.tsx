import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { joinClasses } from "@/lib/classNames";
import { isOverlayOpen, useWindowKeyDown } from "@/lib/keys";
import { IconButton } from "./Button";
import { Header, type HeaderProps } from "./Screen";
import styles from "./Screen.module.css";

type DetailPaneProps = HeaderProps & { onClose?: () => void; children: ReactNode };

/** If `onClose` is set, the pane takes focus on mount, closes on Escape and restores the previous focus. */
export function DetailPane({ onClose, actions, children, ...header }: DetailPaneProps) {
  const openerRef = useRef(document.activeElement);
  const paneRef = useRef<HTMLElement>(null);
  const takesFocus = Boolean(onClose);
  useEffect(() => {
    if (takesFocus && !openerRef.current?.matches("input, textarea")) paneRef.current?.focus({ preventScroll: true });
  }, [takesFocus]);
  const closePane = () => {
    if (openerRef.current instanceof HTMLElement) openerRef.current.focus({ preventScroll: true });
    onClose?.();
  };
  useWindowKeyDown((event) => {
    if (onClose && event.key === "Escape" && !event.defaultPrevented && !isOverlayOpen(event)) closePane();
  });
  const buttons = (actions || onClose) && (
    <>
      {actions}
      {onClose && <IconButton icon={X} label="Close the details" onClick={closePane} />}
    </>
  );
  return (
    <aside
      ref={paneRef}
      tabIndex={-1}
      aria-label={header.title}
      className={joinClasses(styles.detail, styles.scrollable)}
    >
      <Header heading="h2" actions={buttons} {...header} />
      {children}
    </aside>
  );
}
