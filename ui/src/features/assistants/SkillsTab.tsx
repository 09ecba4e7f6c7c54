import { Layers, Plus, Store } from "lucide-react";
import type { AssistantView } from "@/api";
import { Button, Empty } from "@/controls";
import { isOpenWarning } from "@/features/conflicts/kinds";
import type { EditableStack } from "@/shared/assistants/useStack";
import { navigateTo } from "@/shared/navigation";
import { StackSuggestions } from "@/shared/projects/Suggestions";
import { openAddSkillsDialog } from "./actions";
import { Meters } from "./Meters";
import { StackList } from "./StackList";
import { StackRow } from "./StackRow";

export function SkillsTab({ view, stack }: { view: AssistantView; stack: EditableStack }) {
  const openPicker = () => openAddSkillsDialog(view.id);
  if (stack.rows.length === 0) {
    const actions = (
      <>
        <Button variant="primary" icon={Plus} onClick={openPicker}>
          Add skills
        </Button>
        <Button icon={Store} onClick={() => navigateTo({ screen: "marketplace", assistant: view.id })}>
          Browse the Marketplace
        </Button>
      </>
    );
    return (
      <>
        <Empty icon={Layers} title="No skills yet" actions={actions}>
          A skill teaches this assistant one way of working. Stack a few, and Kitbag shows where they disagree.
        </Empty>
        <StackSuggestions view={view} />
      </>
    );
  }
  const warnings = view.conflicts.filter(isOpenWarning);
  const rows = stack.rows.map((row, index) => {
    const rowWarnings = warnings.filter(({ skills }) => skills.includes(row.name));
    return (
      <StackRow
        key={row.name}
        row={row}
        index={index}
        isLast={index === stack.rows.length - 1}
        edits={stack.edits}
        warningKind={rowWarnings[0]?.kind}
        warnings={rowWarnings.length}
      />
    );
  });
  return (
    <>
      <div className="row">
        <p className="grow muted">Read from top to bottom. Where two disagree, the lower one has the last word.</p>
        <Button icon={Plus} onClick={openPicker}>
          Add skills
        </Button>
      </div>
      <StackList names={stack.rows.map(({ name }) => name)} onMove={stack.edits.moveSkill}>
        {rows}
      </StackList>
      <Meters view={view} />
      <StackSuggestions view={view} />
    </>
  );
}
