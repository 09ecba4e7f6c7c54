import { useState } from "react";
import { type ApplyChoice, type ApplyRequest, useAction, useOperation } from "@/api";
import { Checkbox, Dialog, DialogButtons, ErrorNotice, Field, QueryBoundary, Select, showToast } from "@/controls";
import { formatList } from "@/lib/format";
import { ProjectSelect } from "@/shared/projects/ProjectSelect";
import { useTools } from "@/shared/tools/queries";
import styles from "./apply.module.css";
import { PlanView } from "./PlanView";

/** If `assistant` is unset, `name` is the name of a library skill. */
export type ApplySubject = { name: string; assistant?: string };

type ApplyDialogProps = { subject: ApplySubject; initialProject?: string; onClose: () => void };

export function ApplyDialog({ subject: { name, assistant }, initialProject, onClose }: ApplyDialogProps) {
  const [project, setProject] = useState(initialProject);
  const [selectedIds, setSelectedIds] = useState<string[]>([]);
  const [choice, setChoice] = useState<ApplyChoice>();
  const supportedTools = useTools().filter((tool) => (project ? tool.project_folder : tool.user_folder));
  const visibleTools = supportedTools.filter((tool) => tool.tested || tool.present || selectedIds.includes(tool.id));
  const selectedTools = visibleTools.filter(({ id }) => selectedIds.includes(id));
  const tools = selectedTools.map(({ id }) => id);
  const request: ApplyRequest = { assistant, skills: assistant ? undefined : [name], tools, project, choice };
  const plan = useOperation(
    "apply_to_tools",
    { ...request, dry_run: true },
    { enabled: tools.length > 0, unwatched: true },
  );
  const apply = useAction("apply_to_tools", {
    onSuccess: ({ applied_to, obstacles }) => {
      onClose();
      const detail = obstacles.map(({ message }) => `${message}.`).join(" ") || undefined;
      const success = `${assistant ? "Applied" : "Installed"} ${name} to ${formatList(applied_to)}`;
      showToast(applied_to.length > 0 ? success : "Nothing was installed", { detail });
    },
  });
  const toggleTool = (id: string, checked: boolean) =>
    setSelectedIds(checked ? [...selectedIds, id] : selectedIds.filter((other) => other !== id));
  const otherOptions = supportedTools
    .filter((tool) => !visibleTools.includes(tool))
    .map(({ id, name }) => ({ value: id, label: name }));
  return (
    <Dialog
      title={assistant ? `Apply ${name}` : `Install ${name} to a tool`}
      description="Kitbag keeps it up to date there, and can take it out again without a trace."
      onClose={onClose}
      onSubmit={() => plan.data && apply.mutate({ ...request, approval: { reviewed: plan.data.unapproved } })}
      footer={
        <DialogButtons
          label={assistant ? "Apply" : "Install"}
          disabled={!plan.data}
          busy={apply.isPending}
          onCancel={onClose}
        />
      }
    >
      <Field label="Where">
        <ProjectSelect emptyLabel="Everywhere I work" value={project} onChange={setProject} />
      </Field>
      <fieldset className={styles.tools}>
        <legend>Tools</legend>
        {visibleTools.map(({ id, name, tested }) => (
          <Checkbox
            key={id}
            label={name}
            hint={assistant && !tested ? "Skills only" : undefined}
            checked={selectedIds.includes(id)}
            onChange={(checked) => toggleTool(id, checked)}
          />
        ))}
        <Select
          size="small"
          aria-label="Another tool"
          value=""
          options={[{ value: "", label: "Another tool…" }, ...otherOptions]}
          onChange={(id) => toggleTool(id, true)}
        />
      </fieldset>
      {tools.length === 0 ? (
        <p className="muted">Choose a tool to see the plan.</p>
      ) : (
        <QueryBoundary query={plan}>
          {(data) => <PlanView plan={data} choice={choice} onChoose={setChoice} />}
        </QueryBoundary>
      )}
      <ErrorNotice error={apply.error} />
    </Dialog>
  );
}
