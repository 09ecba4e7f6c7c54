import { ArrowDown, ArrowUp, Ellipsis, Library, PenLine, Unlink } from "lucide-react";
import { memo } from "react";
import type { ConflictKind, Mode, StackRow as Row } from "@/api";
import { IconButton, Menu, Select, Switch } from "@/controls";
import { KindBadge } from "@/features/conflicts/kinds";
import { editSkill } from "@/features/library/actions";
import { joinClasses } from "@/lib/classNames";
import { formatTokens } from "@/lib/format";
import type { StackEdits } from "@/shared/assistants/useStack";
import { navigateTo } from "@/shared/navigation";
import { showSkill } from "@/shared/skills/SkillDialog";
import styles from "./Stack.module.css";

const MODES: { value: Mode; label: string }[] = [
  { value: "always", label: "Always" },
  { value: "on-demand", label: "On demand" },
];

type StackRowProps = {
  row: Row;
  index: number;
  isLast: boolean;
  edits: StackEdits;
  warningKind?: ConflictKind;
  warnings: number;
};

export const StackRow = memo(({ row, index, isLast, edits, warningKind, warnings }: StackRowProps) => {
  const { name, description, enabled, problem } = row;
  return (
    <>
      <div className={styles.title}>
        <button
          type="button"
          dir="auto"
          className={joinClasses("truncate", styles.name, !enabled && "muted")}
          onClick={() => showSkill(name)}
        >
          {name}
        </button>
        {warningKind && enabled && <KindBadge kind={warningKind} more={warnings - 1} />}
      </div>
      <div dir="auto" className={joinClasses("small truncate", styles.description, problem ? styles.problem : "muted")}>
        {problem ? `Cannot be read: ${problem.message}` : description}
      </div>
      <span title="What it adds to each prompt, with its heading" className={styles.tokenUsage}>
        {formatTokenUsage(row)}
      </span>
      <div data-controls className={styles.mode}>
        <Select
          size="small"
          aria-label={`When ${name} is loaded`}
          title="Always: its instructions are in every prompt. On demand: only its description, until it is needed."
          value={row.mode}
          options={MODES}
          onChange={(mode) => edits.setMode(name, mode)}
        />
      </div>
      <div data-controls className={styles.controls}>
        <Switch
          hideLabel
          label={`Use ${name}`}
          checked={enabled}
          onChange={(checked) => edits.setEnabled(name, checked)}
        />
        <Menu
          trigger={<IconButton icon={Ellipsis} label={`More for ${name}`} />}
          items={[
            {
              label: "Move up",
              icon: ArrowUp,
              disabled: index === 0,
              onSelect: () => edits.moveSkill(name, index - 1),
            },
            { label: "Move down", icon: ArrowDown, disabled: isLast, onSelect: () => edits.moveSkill(name, index + 1) },
            {
              label: "Open in the Library",
              icon: Library,
              onSelect: () => navigateTo({ screen: "library", skill: name }),
            },
            { label: "Edit the skill", icon: PenLine, onSelect: () => editSkill(name) },
            "separator",
            { label: "Detach", icon: Unlink, onSelect: () => edits.detachSkill(row, index) },
          ]}
        />
      </div>
    </>
  );
});

function formatTokenUsage({ enabled, active, tokens }: Row): string {
  if (!enabled) return "Muted";
  return active ? formatTokens(tokens) : "Left out";
}
