import { CircleAlert, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { describeError, hasCode } from "@/api";
import { joinClasses } from "@/lib/classNames";
import { Button } from "./Button";
import { InlineCodeText } from "./InlineCodeText";
import styles from "./Status.module.css";

/** Use `warning` and `danger` only for states that require user action. */
export type Tone = "neutral" | "accent" | "warning" | "danger";

type BadgeProps = { tone?: Tone; icon?: LucideIcon; title?: string; children: ReactNode };

export function Badge({ tone = "neutral", icon: Icon, title, children }: BadgeProps) {
  return (
    <span className={joinClasses(styles.badge, styles[tone])} title={title}>
      {Icon && <Icon />}
      <span className="truncate">{children}</span>
    </span>
  );
}

const TONE_ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  warning: TriangleAlert,
  danger: CircleAlert,
};

type NoticeProps = { tone?: Tone; icon?: LucideIcon; title?: string; action?: ReactNode; children?: ReactNode };

export function Notice({ tone = "neutral", icon: Icon = TONE_ICONS[tone], title, action, children }: NoticeProps) {
  return (
    <div className={joinClasses(styles.notice, styles[tone])} role={tone === "danger" ? "alert" : undefined}>
      <Icon />
      <div className={styles.content}>
        <div className={styles.text}>
          {title && (
            <div className={styles.title}>
              <InlineCodeText text={title} />
            </div>
          )}
          {typeof children === "string" ? <InlineCodeText text={children} /> : children}
        </div>
        {action && <div className={styles.action}>{action}</div>}
      </div>
    </div>
  );
}

/** Renders the message and hint of `error`, or nothing if `error` is unset or has the code `cancelled`. */
export function ErrorNotice({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  if (!error || hasCode(error, "cancelled")) return null;
  const { message, hint } = describeError(error);
  const retryButton = onRetry && (
    <Button size="small" onClick={() => onRetry()}>
      Try again
    </Button>
  );
  return (
    <Notice tone="danger" title={message} action={retryButton}>
      {hint}
    </Notice>
  );
}

export function Kbd({ children }: { children: ReactNode }) {
  return <kbd className={styles.kbd}>{children}</kbd>;
}
