import { memo } from "react";
import type { Turn, TurnEntry } from "@/api";
import { Badge, DescriptionList, Disclosure, ErrorNotice, Markdown, Notice, Spinner } from "@/controls";
import { CopyButton } from "@/controls/CopyButton";
import { joinClasses } from "@/lib/classNames";
import { pluralize } from "@/lib/format";
import styles from "./chat.module.css";
import { isAwaitingPermission } from "./state";
import { ToolCallView } from "./ToolCallView";
import { formatUsage } from "./usage";

type TurnViewProps = {
  chat: string;
  turn: Turn;
  /** Set only for the last turn. */
  onRetry?: () => void;
};

export const TurnView = memo(({ chat, turn, onRetry }: TurnViewProps) => {
  const isRunning = turn.state === "running";
  const isWorking = isRunning && !isAwaitingPermission(turn);
  const renderEntry = (entry: TurnEntry, index: number) => {
    if (entry.kind === "text") return <Markdown key={index} text={entry.text} />;
    if (entry.kind === "tool") return <ToolCallView key={index} chat={chat} tool={entry} isRunning={isRunning} />;
    return <Notice key={index}>{entry.text}</Notice>;
  };
  return (
    <article aria-label={`Turn ${turn.number + 1}`} aria-busy={isWorking} className={styles.turn}>
      <p dir="auto" className={joinClasses("lines", styles.message)}>
        {turn.message}
      </p>
      {turn.entries.map(renderEntry)}
      <ErrorNotice error={turn.failure} onRetry={onRetry} />
      {isWorking && (
        <div className="row small muted">
          <Spinner /> Working…
        </div>
      )}
      {!isRunning && <TurnFooter turn={turn} />}
    </article>
  );
});

function TurnFooter({ turn: { state, entries, in_prompt, on_demand, invoked, model, usage } }: { turn: Turn }) {
  const answer = entries.flatMap((entry) => (entry.kind === "text" ? [entry.text] : [])).join("\n\n");
  if (!model && state !== "stopped") return null;
  const formatNames = (skills: string[]) => skills.join(", ") || "None";
  const summary = (
    <span className="row wrap small">
      {state === "stopped" && <Badge>Stopped</Badge>}
      {invoked.map((name) => (
        <Badge key={name} tone="accent">
          Invoked {name}
        </Badge>
      ))}
      {[`${pluralize(in_prompt.length, "skill")} in the prompt`, usage && formatUsage([usage])]
        .filter(Boolean)
        .join(" · ")}
    </span>
  );
  return (
    <div className={styles.footer}>
      <Disclosure summary={summary}>
        <DescriptionList
          entries={{
            "In the prompt": formatNames(in_prompt),
            "On demand": formatNames(on_demand),
            Invoked: formatNames(invoked),
            Model: model,
          }}
        />
      </Disclosure>
      {answer && <CopyButton text={answer} size="small" variant="quiet" />}
    </div>
  );
}
