import { useAction } from "@/api";
import { Dialog, DialogButtons, ErrorNotice, Field, Input, Select, showToast, TextArea } from "@/controls";
import { useFormDraft } from "@/lib/useFormDraft";
import { useTools } from "@/shared/tools/queries";

const EMPTY_FORM = { name: "", description: "", category: "", instructions: "", tool: "claude-code" };

export function NewProjectSkillDialog({ project, onClose }: { project: string; onClose: () => void }) {
  const draft = useFormDraft(localStorage, `project-skill-draft:${project}`, EMPTY_FORM);
  const { tool, ...skill } = draft.values;
  const tools = useTools().filter(({ project_folder, tested, present }) => project_folder && (tested || present));
  const creation = useAction("create_project_skill", {
    onSuccess: ({ dir }) => {
      draft.discard();
      onClose();
      showToast(`Created ${dir}`);
    },
  });
  const bindField = (field: "name" | "description" | "instructions") => ({
    value: skill[field],
    onChange: ({ target }: { target: { value: string } }) => draft.update({ [field]: target.value }),
  });
  const footer = <DialogButtons label="Create skill" busy={creation.isPending} onCancel={onClose} />;
  return (
    <Dialog
      title="New skill in this project"
      footer={footer}
      onSubmit={() => creation.mutate({ project, skill, tool })}
      onClose={onClose}
    >
      <Field label="Name" hint="Lowercase letters, digits and hyphens">
        <Input {...bindField("name")} />
      </Field>
      <Field label="Description">
        <TextArea rows={2} {...bindField("description")} />
      </Field>
      <Field label="Instructions">
        <TextArea rows={7} {...bindField("instructions")} />
      </Field>
      <Field label="For">
        <Select
          value={tool}
          onChange={(id) => draft.update({ tool: id })}
          options={tools.map((item) => ({ value: item.id, label: `${item.name} (${item.project_folder})` }))}
        />
      </Field>
      <ErrorNotice error={creation.error} />
    </Dialog>
  );
}
