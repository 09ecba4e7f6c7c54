import { ShieldQuestion } from "lucide-react";
import { useOperation } from "@/api";
import { Button } from "@/controls";
import { ProjectSelect } from "@/shared/projects/ProjectSelect";
import { openTrustDialog } from "@/shared/projects/TrustDialog";
import styles from "./chat.module.css";

type ProjectPickerProps = { project: string | null; onChange: (project: string | null) => void };

/** A chat's project is immutable, so selecting another project starts a new chat. */
export function ProjectPicker({ project, onChange }: ProjectPickerProps) {
  const view = useOperation("get_project_view", { project: project ?? "" }, { enabled: project !== null });
  return (
    <>
      <div className={styles.project}>
        <ProjectSelect
          label="Project"
          emptyLabel="No project"
          value={project ?? undefined}
          onChange={(next) => onChange(next ?? null)}
        />
      </div>
      {project && view.data?.trusted === false && (
        <Button size="small" icon={ShieldQuestion} onClick={() => openTrustDialog(project)}>
          Trust this project…
        </Button>
      )}
    </>
  );
}
