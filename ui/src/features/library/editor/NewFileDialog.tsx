import { useState } from "react";
import { useAction } from "@/api";
import { Dialog, DialogButtons, Field, Input } from "@/controls";

type NewFileDialogProps = { name: string; onCreate: (path: string) => void; onClose: () => void };

export function NewFileDialog({ name, onCreate, onClose }: NewFileDialogProps) {
  const [path, setPath] = useState("");
  const create = useAction("save_skill_file", {
    onSuccess: (_, { draft }) => {
      onClose();
      onCreate(draft.path);
    },
  });
  const footer = <DialogButtons label="Add file" disabled={!path.trim()} busy={create.isPending} onCancel={onClose} />;
  return (
    <Dialog
      size="small"
      title="Add a file"
      footer={footer}
      onSubmit={() => create.mutate({ draft: { name, path: path.trim(), text: "", version: null } })}
      onClose={onClose}
    >
      <Field label="Path" hint="Inside the skill's folder, such as references/notes.md" error={create.error?.message}>
        <Input value={path} onChange={(event) => setPath(event.target.value)} />
      </Field>
    </Dialog>
  );
}
