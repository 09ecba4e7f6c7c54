import { useState } from "react";
import type { ListedSkill } from "@/api";
import { Button, Checkbox, Dialog, SearchBox, VirtualList } from "@/controls";
import { formatCount, pluralize } from "@/lib/format";
import styles from "./PickerDialog.module.css";

type PickerDialogProps = { link: string; choices: ListedSkill[]; onAnswer: (paths: string[]) => void };

/** Selects among the skills in `choices`. Closing the dialog calls `onAnswer` with an empty array. */
export function PickerDialog({ link, choices, onAnswer }: PickerDialogProps) {
  const [query, setQuery] = useState("");
  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set());
  const words = query.toLowerCase().split(/\s+/);
  const matches = choices.filter(({ name, description, path }) => {
    const text = `${name} ${description} ${path}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const toggleSkills = (skills: ListedSkill[], checked: boolean) => {
    const next = new Set(selected);
    for (const { path } of skills) next[checked ? "add" : "delete"](path);
    setSelected(next);
  };
  return (
    <Dialog
      title={`Choose among ${pluralize(choices.length, "skill")}`}
      description={<div className="truncate">{link}</div>}
      onClose={() => onAnswer([])}
      footer={
        <>
          <div className="grow">
            <Checkbox
              label={`All ${formatCount(matches.length)}`}
              checked={matches.length > 0 && matches.every(({ path }) => selected.has(path))}
              onChange={(checked) => toggleSkills(matches, checked)}
            />
          </div>
          <Button onClick={() => onAnswer([])}>Cancel</Button>
          <Button variant="primary" disabled={selected.size === 0} onClick={() => onAnswer([...selected])}>
            Install {selected.size > 0 && pluralize(selected.size, "skill")}
          </Button>
        </>
      }
    >
      <SearchBox label="Filter these skills" value={query} onChange={setQuery} />
      <div className={styles.list}>
        {matches.length === 0 && <p className="muted">No skill here matches.</p>}
        <VirtualList label="Skills at this link" count={matches.length} itemHeight={58} resetKey={query}>
          {(index) => {
            const skill = matches[index];
            return (
              skill && (
                <SkillCheckbox
                  skill={skill}
                  checked={selected.has(skill.path)}
                  onChange={(checked) => toggleSkills([skill], checked)}
                />
              )
            );
          }}
        </VirtualList>
      </div>
    </Dialog>
  );
}

function SkillCheckbox({
  skill,
  ...rest
}: {
  skill: ListedSkill;
  checked: boolean;
  onChange: (checked: boolean) => void;
}) {
  const [problem] = skill.problems;
  const hint = (
    <>
      <span dir="auto" className="truncate">
        {skill.description}
      </span>
      <span className="truncate">
        <code>{skill.path}</code>
        {problem && `, line ${problem.line}: ${problem.message}`}
      </span>
    </>
  );
  return <Checkbox label={skill.name} hint={hint} {...rest} />;
}
