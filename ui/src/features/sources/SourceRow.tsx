import { RefreshCw, Trash2, X } from "lucide-react";
import { callEngine, type Progress, type Source, useAction } from "@/api";
import { Badge, Button, IconButton, Switch, showToast, toastError } from "@/controls";
import { TaskProgress } from "@/controls/TaskProgress";
import { joinClasses } from "@/lib/classNames";
import { pluralize } from "@/lib/format";
import { cancelTasks, isBuiltIn } from "./queries";
import styles from "./sources.module.css";

type SourceRowProps = { source: Source; task?: Progress; isOpen: boolean; onOpen: () => void };

export function SourceRow({ source, task, isOpen, onOpen }: SourceRowProps) {
  const { name, state } = source;
  const sync = useAction("sync_sources", { onError: toastError });
  const setSourceEnabled = async (enabled: boolean) => {
    const { state } = await callEngine("enable_source", { name, enabled }).then(() =>
      callEngine("get_source", { name }),
    );
    if (state === "waiting") sync.mutate({ name });
  };
  const removeSource = async () => {
    await callEngine("remove_source", { name });
    showToast(`Removed ${name}`, {
      detail: "Skills that you installed from it stay.",
      undo: () => callEngine("restore_source", { name }),
    });
  };
  const canSync = !isBuiltIn(source) && state !== "disabled" && state !== "offline";
  return (
    <li aria-label={name} className={joinClasses(styles.row, isOpen && styles.open)}>
      <Switch
        hideLabel
        label={`Use ${name}`}
        checked={source.enabled}
        onChange={(checked) => setSourceEnabled(checked).catch(toastError)}
      />
      <button type="button" aria-expanded={isOpen} className={styles.names} onClick={onOpen}>
        <strong dir="auto" className="truncate">
          {name}
        </strong>
        <span className={joinClasses("small", state === "failed" ? styles.failure : "muted truncate")}>
          {state === "failed" ? source.failure : isBuiltIn(source) ? "Built in" : source.link}
        </span>
      </button>
      {task && (
        <div className={styles.progress}>
          <TaskProgress task={task} />
        </div>
      )}
      {!task && state !== "failed" && <SourceStatus source={source} />}
      <div className={styles.actions}>
        {!task && state === "failed" && (
          <Button size="small" busy={sync.isPending} onClick={() => sync.mutate({ name })}>
            Try again
          </Button>
        )}
        {task && <IconButton icon={X} label={`Stop syncing ${name}`} onClick={() => cancelTasks([task])} />}
        {!task && canSync && state !== "failed" && (
          <IconButton
            icon={RefreshCw}
            label={`Sync ${name}`}
            busy={sync.isPending}
            onClick={() => sync.mutate({ name })}
          />
        )}
        {!isBuiltIn(source) && (
          <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => removeSource().catch(toastError)} />
        )}
      </div>
    </li>
  );
}

function SourceStatus({ source: { state, synced_at, files, skills, problems } }: { source: Source }) {
  const isUnknown = files === 0 && (state === "waiting" || synced_at === null);
  return (
    <>
      {problems.length > 0 && state !== "disabled" && (
        <Badge tone="warning">{pluralize(problems.length, "problem")}</Badge>
      )}
      <span className={joinClasses("small muted", styles.status)}>
        {state === "disabled" ? "Disabled" : isUnknown ? "Not synced" : pluralize(skills, "skill")}
      </span>
    </>
  );
}
