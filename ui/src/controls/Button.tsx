import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { joinClasses } from "@/lib/classNames";
import styles from "./Button.module.css";
import { Spinner } from "./Spinner";

export type ButtonProps = ComponentProps<"button"> & {
  /** Use `tinted` for alternatives of equal priority. */
  variant?: "primary" | "tinted" | "default" | "quiet" | "danger" | "link";
  size?: "small" | "medium";
  icon?: LucideIcon;
  iconAfter?: LucideIcon;
  /** Shows a spinner and ignores clicks. Unlike `disabled`, it retains keyboard focus. */
  busy?: boolean;
};

export function Button({
  variant = "default",
  size = "medium",
  icon: Icon,
  iconAfter: IconAfter,
  busy,
  className,
  children,
  onClick,
  ...rest
}: ButtonProps) {
  return (
    <button
      type="button"
      aria-disabled={busy || undefined}
      className={joinClasses(styles.button, styles[size], styles[variant], className)}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children !== undefined && <span className="truncate">{children}</span>}
      {IconAfter && <IconAfter />}
    </button>
  );
}

type IconButtonProps = Omit<ButtonProps, "children"> & { icon: LucideIcon; label: string };

export function IconButton({ label, className, ...rest }: IconButtonProps) {
  return (
    <Button
      variant="quiet"
      size="small"
      aria-label={label}
      title={label}
      className={joinClasses(styles.square, className)}
      {...rest}
    />
  );
}

/** A toggle button for filters. */
export function Chip({ pressed, className, children, ...rest }: ComponentProps<"button"> & { pressed?: boolean }) {
  return (
    <button type="button" aria-pressed={pressed} className={joinClasses(styles.chip, className)} {...rest}>
      {typeof children === "string" ? <span className="truncate">{children}</span> : children}
    </button>
  );
}
