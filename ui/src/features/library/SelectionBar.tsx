import { ChevronDown, Trash2 } from "lucide-react";
import { callEngine, type LibraryFilter } from "@/api";
import { Button, Checkbox, toastError } from "@/controls";
import { formatCount, pluralize } from "@/lib/format";
import { removeSkills } from "@/shared/skills/removal";
import { AttachMenu } from "./AttachMenu";
import styles from "./Library.module.css";
import { useUpdate } from "./useUpdate";

type SelectionBarProps = {
  filter: LibraryFilter;
  total: number;
  selected: ReadonlySet<string>;
  onChange: (selected: ReadonlySet<string>) => void;
};

export function SelectionBar({ filter, total, selected, onChange }: SelectionBarProps) {
  const update = useUpdate();
  const selectAll = async (checked: boolean) =>
    onChange(new Set(checked ? await callEngine("list_library_names", filter) : []));
  const removeSelected = () => {
    onChange(new Set());
    removeSkills([...selected]).catch(toastError);
  };
  const attachButton = (
    <Button size="small" iconAfter={ChevronDown}>
      Attach to
    </Button>
  );
  return (
    <div className={styles.selection}>
      <Checkbox
        hideLabel
        label={selected.size > 0 ? "Select none" : "Select all"}
        checked={selected.size > 0}
        onChange={(checked) => selectAll(checked).catch(toastError)}
      />
      <span role="status" className="grow small muted truncate">
        {selected.size > 0 ? `${formatCount(selected.size)} selected` : pluralize(total, "skill")}
      </span>
      {selected.size > 0 && (
        <>
          <AttachMenu names={[...selected]} trigger={attachButton} />
          <Button size="small" busy={update.isPending} onClick={() => update.mutate([...selected])}>
            Update
          </Button>
          <Button size="small" icon={Trash2} onClick={removeSelected}>
            Remove
          </Button>
        </>
      )}
    </div>
  );
}
