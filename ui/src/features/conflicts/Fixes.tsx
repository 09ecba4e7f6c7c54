import { ArrowDown, BellOff, ChevronDown, Columns2, Ellipsis, Plus } from "lucide-react";
import { callEngine, type Decision, type ReviewedConflict } from "@/api";
import { Button, IconButton, Menu, type MenuAction, openDialog, showToast, toastError } from "@/controls";
import { setAssistantQueryData } from "@/shared/assistants/queries";
import type { EditableStack } from "@/shared/assistants/useStack";
import { attachDependency } from "@/shared/install";
import { navigateTo } from "@/shared/navigation";
import { CompareDialog } from "./CompareDialog";
import styles from "./conflicts.module.css";

type FixesProps = { assistant: string; conflict: ReviewedConflict; stack: EditableStack };

function settleConflict(assistant: string, conflict: string, decision: Decision | null): Promise<void> {
  return callEngine("settle_conflict", { assistant, conflict, decision }).then(setAssistantQueryData);
}

export function Fixes({ assistant, conflict, stack }: FixesProps) {
  const { id, kind, subject, missing } = conflict;
  const names = stack.rows.map(({ name }) => name);
  const skills = names.filter((name) => conflict.skills.includes(name));
  const saveDecision = (decision: Decision, message: string) =>
    settleConflict(assistant, id, decision).then(
      () => showToast(message, { undo: () => settleConflict(assistant, id, null) }),
      toastError,
    );
  const openComparison = () =>
    openDialog((close) => <CompareDialog skills={skills} onMute={stack.edits.muteSkill} onClose={close} />);
  const muteActions = skills.map(
    (name): MenuAction => ({ label: `Mute ${name}`, icon: BellOff, onSelect: () => stack.edits.muteSkill(name) }),
  );
  const dismissButton = (
    <Button size="small" variant="quiet" onClick={() => saveDecision("dismiss", `${subject}: marked as not a problem`)}>
      Not a problem
    </Button>
  );

  if (kind === "contradiction") {
    const sides = conflict.evidence.slice(0, 2);
    const areChoicesDistinct = new Set(sides.flatMap(({ choice }) => choice ?? [])).size === sides.length;
    const [firstSkill, secondSkill] = skills;
    return (
      <div className={styles.fixes}>
        {sides.map(({ skill, choice }) => {
          const label = areChoicesDistinct ? choice : skill;
          return (
            <Button
              key={skill}
              size="small"
              variant="tinted"
              title={`Follow the line from ${skill}`}
              onClick={() => saveDecision({ follow: skill }, `${subject}: following ${label}`)}
            >
              Follow {label}
            </Button>
          );
        })}
        <div className={styles.aside}>
          {dismissButton}
          <Menu
            trigger={<IconButton icon={Ellipsis} label={`Other fixes for ${subject}`} />}
            items={[
              ...(firstSkill && secondSkill
                ? [
                    {
                      label: `Move ${firstSkill} below ${secondSkill}`,
                      icon: ArrowDown,
                      onSelect: () => stack.edits.moveSkill(firstSkill, names.indexOf(secondSkill)),
                    },
                    { label: "Compare side by side", icon: Columns2, onSelect: openComparison },
                  ]
                : []),
              ...muteActions,
            ]}
          />
        </div>
      </div>
    );
  }

  return (
    <div className={styles.fixes}>
      {missing && names.includes(missing) && (
        <Button size="small" onClick={() => stack.edits.setEnabled(missing, true)}>
          Unmute {missing}
        </Button>
      )}
      {missing && !names.includes(missing) && (
        <Button size="small" icon={Plus} onClick={() => attachDependency(assistant, missing).catch(toastError)}>
          Add {missing}
        </Button>
      )}
      {kind === "same_job" && (
        <Button size="small" onClick={openComparison}>
          Compare
        </Button>
      )}
      {kind === "budget" &&
        stack.rows
          .filter(({ name, mode }) => mode === "always" && skills.includes(name))
          .map(({ name }) => (
            <Button key={name} size="small" onClick={() => stack.edits.setMode(name, "on-demand")}>
              Load {name} on demand
            </Button>
          ))}
      {kind === "budget" && (
        <Button size="small" onClick={() => navigateTo({ screen: "settings" })}>
          Change the budget
        </Button>
      )}
      {kind === "model_scope" && (
        <Button size="small" onClick={() => navigateTo({ screen: "assistant", assistant, tab: "settings" })}>
          Change the model
        </Button>
      )}
      {!missing && muteActions.length > 0 && (
        <Menu
          align="start"
          trigger={
            <Button size="small" iconAfter={ChevronDown}>
              {muteActions.length > 1 ? "Mute one" : "Mute"}
            </Button>
          }
          items={muteActions}
        />
      )}
      <div className={styles.aside}>{dismissButton}</div>
    </div>
  );
}

/** Shows the `decision` for a settled conflict, with a button to reopen it. */
export function SettledConflict({ assistant, conflict: { id, decision } }: Omit<FixesProps, "stack">) {
  return (
    <div className="row">
      <span className="grow small">
        {decision && decision !== "dismiss" ? (
          <>
            Following <strong>{decision.follow}</strong>. The prompt says so.
          </>
        ) : (
          "Marked as not a problem."
        )}
      </span>
      <Button size="small" onClick={() => settleConflict(assistant, id, null).catch(toastError)}>
        Reopen
      </Button>
    </div>
  );
}
