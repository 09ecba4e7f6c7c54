import { Dialog as Base } from "@base-ui/react/dialog";
import { X } from "lucide-react";
import { type SubmitEvent, useRef } from "react";
import { joinClasses } from "@/lib/classNames";
import { IconButton } from "./Button";
import type { DialogProps } from "./Dialog";
import styles from "./Dialog.module.css";

export function DialogPopup(props: DialogProps) {
  const { title, description, size = "medium", footer, onSubmit, onClose, bare, children } = props;
  const popupRef = useRef<HTMLDivElement>(null);
  // Without `onSubmit`, the body is a tab stop, so that the keyboard can scroll it.
  const bodyRef = useRef<HTMLDivElement>(null);
  const findElement = (selector: string) => popupRef.current?.querySelector<HTMLElement>(selector);
  const handleSubmit = (event: SubmitEvent) => {
    event.preventDefault();
    event.stopPropagation();
    onSubmit?.();
  };
  return (
    // A click on the backdrop must not discard a form's input.
    <Base.Root open disablePointerDismissal={Boolean(onSubmit)} onOpenChange={() => onClose()}>
      <Base.Portal>
        <Base.Backdrop forceRender className={styles.backdrop} />
        <Base.Popup
          ref={popupRef}
          initialFocus={() =>
            findElement("[data-autofocus]") ??
            findElement("input:enabled, textarea:enabled") ??
            (onSubmit ? null : bodyRef.current) ??
            popupRef.current
          }
          className={joinClasses(styles.popup, styles[size])}
        >
          {bare ? (
            <>
              <Base.Title className="visually-hidden">{title}</Base.Title>
              {children}
            </>
          ) : (
            <form noValidate className={styles.form} onSubmit={handleSubmit}>
              <div className={styles.header}>
                <div className="grow">
                  <Base.Title className={styles.title}>{title}</Base.Title>
                  {description && (
                    <Base.Description render={<div />} className={styles.description}>
                      {description}
                    </Base.Description>
                  )}
                </div>
                <IconButton icon={X} label="Close" onClick={() => onClose()} />
              </div>
              {children && (
                <div ref={bodyRef} tabIndex={onSubmit ? undefined : 0} className={styles.body}>
                  {children}
                </div>
              )}
              {footer && <div className={styles.footer}>{footer}</div>}
            </form>
          )}
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}
