import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { callEngine, pickDirectory } from "@/api";
import { Dialog, DialogButtons, ErrorNotice, openDialog } from "@/controls";
import { useFormDraft } from "@/lib/useFormDraft";
import { PathField } from "@/shared/PathField";

type DirectoryDialogProps = {
  title: string;
  hint: string;
  onAdd: (directory: string) => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
};

export function DirectoryDialog({ title, hint, onAdd, onClose, children }: DirectoryDialogProps) {
  const draft = useFormDraft(sessionStorage, `directory-draft:${title}`, { folder: "" });
  const { folder: directory } = draft.values;
  const discardAndClose = () => {
    draft.discard();
    onClose();
  };
  const addition = useMutation({ mutationFn: () => onAdd(directory.trim()), onSuccess: discardAndClose });
  const footer = (
    <DialogButtons label="Add" disabled={!directory.trim()} busy={addition.isPending} onCancel={discardAndClose} />
  );
  return (
    <Dialog title={title} footer={footer} onSubmit={() => addition.mutate()} onClose={onClose}>
      <PathField
        label="Folder"
        hint={hint}
        value={directory}
        onChange={(path) => draft.update({ folder: path })}
        pickPath={() => pickDirectory(title)}
      />
      <ErrorNotice error={addition.error} />
      {children}
    </Dialog>
  );
}

export function openAddProjectDialog(onAdded: (project: string) => void): void {
  const registerProject = async (project: string) => onAdded((await callEngine("add_project", { project })).path);
  openDialog((close) => (
    <DirectoryDialog
      title="Add a project"
      hint="A folder that you work in. Adding it changes nothing there."
      onAdd={registerProject}
      onClose={close}
    />
  ));
}
