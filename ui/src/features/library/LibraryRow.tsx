import { ArrowUp, CloudOff, PenLine, Pin, TriangleAlert } from "lucide-react";
import { memo } from "react";
import type { InstalledSkill } from "@/api";
import { Badge, Checkbox } from "@/controls";
import { formatTokens } from "@/lib/format";
import { navigateTo } from "@/shared/navigation";
import { SkillListRow } from "@/shared/skills/SkillListRow";

type LibraryRowProps = {
  skill: InstalledSkill;
  isOpen: boolean;
  isSelected: boolean;
  isUnsaved: boolean;
  onSelect: (name: string, checked: boolean) => void;
};

export const LibraryRow = memo(({ skill, isOpen, isSelected, isUnsaved, onSelect }: LibraryRowProps) => {
  const { name } = skill;
  return (
    <SkillListRow
      skill={skill}
      origin={skill.source ?? "Yours"}
      note={formatTokens(skill.tokens)}
      checkbox={
        <Checkbox
          hideLabel
          label={`Select ${name}`}
          checked={isSelected}
          onChange={(checked) => onSelect(name, checked)}
        />
      }
      isOpen={isOpen}
      onOpen={() => navigateTo({ screen: "library", skill: name })}
    >
      {isUnsaved && <Badge tone="warning">Unsaved</Badge>}
      <StatusBadges skill={skill} />
    </SkillListRow>
  );
});

function StatusBadges({ skill: { problems, modified, pinned, standing } }: { skill: InstalledSkill }) {
  return (
    <>
      {standing === "outdated" && !pinned && (
        <Badge tone="accent" icon={ArrowUp}>
          Outdated
        </Badge>
      )}
      {standing === "gone" && (
        <Badge tone="warning" icon={CloudOff}>
          Gone upstream
        </Badge>
      )}
      {problems.length > 0 && <Badge icon={TriangleAlert}>File problem</Badge>}
      {modified && <Badge icon={PenLine}>Edited</Badge>}
      {pinned && <Badge icon={Pin}>Pinned</Badge>}
    </>
  );
}
