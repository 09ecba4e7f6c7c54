import { PenLine } from "lucide-react";
import { Button, Dialog, FileText, openDialog, QueryBoundary } from "@/controls";
import { navigateTo } from "@/shared/navigation";
import { Description } from "./Description";
import { useSkillDetail } from "./queries";
import { SkillContents } from "./SkillContents";

/** Opens a dialog for `skill`, a local name or a catalog id. If `line` is set, shows the skill file at that line. */
export function showSkill(skill: string, line?: number): void {
  openDialog((close) => <SkillDialog skill={skill} line={line} onClose={close} />);
}

function SkillDialog({ skill, line, onClose }: { skill: string; line?: number; onClose: () => void }) {
  const detail = useSkillDetail(skill);
  const localName = detail.data?.local_name;
  const name = localName ?? detail.data?.name ?? skill;
  const editButton = localName && (
    <Button
      icon={PenLine}
      onClick={() => {
        onClose();
        navigateTo({ screen: "library", skill: localName, line: line ?? 1 });
      }}
    >
      Edit the skill
    </Button>
  );
  return (
    <Dialog
      title={line ? `${name}, line ${line}` : name}
      size={line ? "large" : "medium"}
      footer={editButton}
      onClose={onClose}
    >
      <QueryBoundary query={detail}>
        {(data) =>
          line ? (
            <FileText text={data.frontmatter + data.body} line={line} />
          ) : (
            <>
              <Description text={data.description} />
              <SkillContents detail={data} />
            </>
          )
        }
      </QueryBoundary>
    </Dialog>
  );
}
