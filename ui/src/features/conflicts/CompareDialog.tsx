import { BellOff } from "lucide-react";
import { Button, Dialog, Markdown, QueryBoundary, SkillIcon } from "@/controls";
import { joinClasses } from "@/lib/classNames";
import { formatList, formatTokens, pluralize } from "@/lib/format";
import { Description } from "@/shared/skills/Description";
import { useSkillDetail } from "@/shared/skills/queries";
import styles from "./conflicts.module.css";

type CompareDialogProps = { skills: string[]; onMute: (name: string) => void; onClose: () => void };

export function CompareDialog({ skills, onMute, onClose }: CompareDialogProps) {
  const muteSkill = (name: string) => {
    onClose();
    onMute(name);
  };
  return (
    <Dialog size="large" title={`Compare ${formatList(skills)}`} onClose={onClose}>
      <div className={styles.comparison}>
        {skills.map((name) => (
          <SkillColumn key={name} name={name} onMute={muteSkill} />
        ))}
      </div>
    </Dialog>
  );
}

function SkillColumn({ name, onMute }: { name: string; onMute: (name: string) => void }) {
  return (
    <section aria-label={name} className={joinClasses("column", styles.skillColumn)}>
      <QueryBoundary query={useSkillDetail(name)}>
        {({ icon, category, tokens, files, description, body }) => (
          <>
            <div className="row">
              <SkillIcon icon={icon} category={category} />
              <div className="grow">
                <h3 dir="auto" className="truncate">
                  {name}
                </h3>
                <div className="small muted truncate">
                  {category} · {formatTokens(tokens)} · {pluralize(files.length, "file")}
                </div>
              </div>
              <Button size="small" icon={BellOff} aria-label={`Mute ${name}`} onClick={() => onMute(name)}>
                Mute
              </Button>
            </div>
            <div className="card">
              <Description text={description} />
            </div>
            <Markdown text={body} />
          </>
        )}
      </QueryBoundary>
    </section>
  );
}
