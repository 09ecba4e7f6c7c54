import { X } from "lucide-react";
import { type Applied, type AppliedStatus, callEngine, hasCode } from "@/api";
import { Badge, Button, IconButton, Notice, showToast, toastError } from "@/controls";
import { formatList } from "@/lib/format";
import { useApplied } from "@/shared/tools/queries";
import styles from "./apply.module.css";

const STATUS_LABELS = { paused: "Paused", stale: "Out of date", replaced: "Replaced" };
const RETRY_LABELS: Partial<Record<AppliedStatus, string>> = { paused: "Resume", stale: "Try again" };

function createRequest({ assistant, name, tool, project }: Applied) {
  const subject = assistant ? { assistant } : { skills: [name] };
  return { ...subject, tools: [tool], project: project ?? undefined };
}

function reapplyItem(applied: Applied) {
  return callEngine("apply_to_tools", { ...createRequest(applied), placement: applied.placement });
}

async function unapplyItem(applied: Applied) {
  const request = createRequest(applied);
  try {
    const { obstacles, warnings } = await callEngine("unapply_from_tools", request);
    const notes = [...obstacles.map(({ message }) => `${message}.`), ...warnings];
    const undo = applied.status === "paused" ? undefined : () => reapplyItem(applied);
    showToast([`Took ${applied.name} out of ${applied.tool_name}.`, ...notes].join(" "), { undo });
  } catch (error) {
    if (!hasCode(error, "not_found")) throw error;
    const action = { label: "Forget it", run: () => callEngine("unapply_from_tools", { ...request, forget: true }) };
    showToast(error.message, { detail: "Nothing was changed. If the folder moved, apply there again.", action });
  }
}

/** Renders one notice per target, since all items applied to a target share their `held_back` messages. */
function TargetNotices({ applied }: { applied: Applied[] }) {
  const withMessages = applied.filter(({ held_back }) => held_back.length > 0);
  const formatKey = ({ project, held_back }: Applied) => [project, ...held_back].join();
  return [...new Set(withMessages.map(formatKey))].map((key) => {
    const group = withMessages.filter((item) => formatKey(item) === key);
    const [first] = group;
    if (!first) return null;
    const label = RETRY_LABELS[first.status];
    const action = label && (
      <Button size="small" onClick={() => reapplyItem(first).catch(toastError)}>
        {label}
      </Button>
    );
    return (
      <Notice key={key} tone="warning" title={formatList(group.map(formatTarget))} action={action}>
        {first.held_back.map((message) => `${message}.`).join(" ")}
      </Notice>
    );
  });
}

function formatTarget({ tool_name, project }: Applied) {
  return project ? `${tool_name} in ${project.split(/[/\\]/).at(-1)}` : tool_name;
}

type AppliedListProps = { label: string; applied: Applied[]; formatLabel: (applied: Applied) => string };

function AppliedList({ label, applied, formatLabel }: AppliedListProps) {
  if (applied.length === 0) return null;

  return (
    <section aria-label={label} className="column tight">
      <div className="row wrap tight small">
        <span className="muted">{label}</span>
        {applied.map((item) => (
          <span
            key={[item.project, item.tool, item.assistant, item.name].join()}
            className={styles.target}
            title={item.project ?? undefined}
          >
            <span className="truncate" dir="auto">
              {formatLabel(item)}
            </span>
            {item.status !== "active" && <Badge tone="warning">{STATUS_LABELS[item.status]}</Badge>}
            <IconButton
              icon={X}
              label={`Unapply ${item.name} from ${formatTarget(item)}`}
              onClick={() => unapplyItem(item).catch(toastError)}
            />
          </span>
        ))}
      </div>
      <TargetNotices applied={applied} />
    </section>
  );
}

/** Lists the targets that `assistant` is applied to. */
export function AppliedTo({ assistant }: { assistant: string }) {
  const applied = useApplied().filter((item) => item.assistant === assistant);
  return <AppliedList label="Applied to" applied={applied} formatLabel={formatTarget} />;
}

/** Lists the targets that `skill` is installed to without an assistant. */
export function InstalledTo({ skill }: { skill: string }) {
  const applied = useApplied().filter((item) => !item.assistant && item.name === skill);
  return <AppliedList label="Installed to" applied={applied} formatLabel={formatTarget} />;
}

export function AppliedIn({ project }: { project: string }) {
  const applied = useApplied().filter((item) => item.project === project);
  return (
    <AppliedList label="Applied here" applied={applied} formatLabel={(item) => `${item.name} for ${item.tool_name}`} />
  );
}
