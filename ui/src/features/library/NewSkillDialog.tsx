import { useId, useState } from "react";
import { type NewSkill, type NewSkillField, useAction, useOperation } from "@/api";
import { Dialog, DialogButtons, ErrorNotice, Field, Input, showToast, TextArea } from "@/controls";
import { useFormDraft } from "@/lib/useFormDraft";
import { navigateTo } from "@/shared/navigation";

const EMPTY_SKILL: NewSkill = { name: "", description: "", category: "", instructions: "" };

export function NewSkillDialog({ onClose }: { onClose: () => void }) {
  const draft = useFormDraft(localStorage, "new-skill", EMPTY_SKILL);
  const skill = draft.values;
  const [wasSubmitted, setWasSubmitted] = useState(false);
  const errors = useOperation("validate_new_skill", skill, { keepPrevious: true }).data ?? [];
  const categories = useOperation("search_catalog", { query: "", offset: 0, limit: 1 }).data?.categories ?? [];
  const categoryList = useId();
  const creation = useAction("create_skill", {
    onSuccess: ({ name }) => {
      draft.discard();
      onClose();
      navigateTo({ screen: "library", skill: name });
      showToast(`Created ${name}`);
    },
  });
  const getFieldError = (field: NewSkillField) =>
    (wasSubmitted || skill[field]) && errors.find((error) => error.field === field)?.message;
  const bindField = (field: NewSkillField) => ({
    value: skill[field],
    onChange: ({ target }: { target: { value: string } }) => {
      creation.reset();
      draft.update({ [field]: target.value });
    },
  });
  const submitForm = () => {
    setWasSubmitted(true);
    creation.mutate(skill);
  };
  const footer = <DialogButtons label="Create skill" busy={creation.isPending} onCancel={onClose} />;
  return (
    <Dialog title="New skill" footer={footer} onSubmit={submitForm} onClose={onClose}>
      <div className="pair">
        <Field label="Name" hint="Such as release-checklist" error={getFieldError("name")}>
          <Input {...bindField("name")} />
        </Field>
        <Field label="Category" hint="Optional" error={getFieldError("category")}>
          <Input list={categoryList} {...bindField("category")} />
        </Field>
      </div>
      <Field
        label="Description"
        hint="What it does, and when to use it. An agent chooses the skill by this."
        error={getFieldError("description")}
      >
        <TextArea rows={2} {...bindField("description")} />
      </Field>
      <datalist id={categoryList}>
        {categories.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Field label="Instructions" hint="Markdown. You can add files later." error={getFieldError("instructions")}>
        <TextArea rows={6} {...bindField("instructions")} />
      </Field>
      {errors.length === 0 && <ErrorNotice error={creation.error} />}
    </Dialog>
  );
}
