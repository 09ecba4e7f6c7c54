import { useState } from "react";
import { Dialog, DialogButtons, Field, Input } from "@/controls";
import { changeFilters } from "@/shared/catalog/filters";

export function TagDialog({ onClose }: { onClose: () => void }) {
  const [tag, setTag] = useState("");
  const applyTag = () => {
    changeFilters({ tag: tag.trim() || undefined });
    onClose();
  };
  return (
    <Dialog
      size="small"
      title="Show skills with a tag"
      onClose={onClose}
      onSubmit={applyTag}
      footer={<DialogButtons label="Show skills" onCancel={onClose} />}
    >
      <Field label="Tag" hint="A word such as `python`, a pair such as `language:python`, or `language:` for all.">
        <Input value={tag} onChange={(event) => setTag(event.target.value)} />
      </Field>
    </Dialog>
  );
}
