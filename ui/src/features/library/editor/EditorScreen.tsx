import { ArrowLeft, ExternalLink, FilePlus, Trash2 } from "lucide-react";
import { useState } from "react";
import { callEngine, useOperation } from "@/api";
import {
  Badge,
  Button,
  ErrorNotice,
  IconButton,
  Loading,
  openDialog,
  QueryBoundary,
  Screen,
  Select,
  showToast,
  toastError,
} from "@/controls";
import { navigateTo } from "@/shared/navigation";
import { useSkillDetail } from "@/shared/skills/queries";
import { openInEditor } from "../actions";
import { useInstalledSkill } from "../queries";
import { setDraft, useDrafts } from "./drafts";
import { FileEditor } from "./FileEditor";
import { NewFileDialog } from "./NewFileDialog";
import { restoreDraft } from "./useDraftMerge";

export function EditorScreen({ name, line }: { name: string; line: number }) {
  const detail = useSkillDetail(`library:${name}`);
  const dir = useInstalledSkill(name).data?.dir;
  const drafts = useDrafts(name);
  const [selectedPath, setSelectedPath] = useState<string>();
  const mainPath = detail.data?.path.split("/").at(-1) ?? "SKILL.md";
  const path = selectedPath ?? mainPath;
  const file = useOperation("open_skill_file", { name, path });
  const unsavedPaths = drafts?.map((draft) => draft.path) ?? [];
  const paths = new Set([mainPath, ...(detail.data?.files.map((entry) => entry.path) ?? []), ...unsavedPaths, path]);

  const addFile = () => openDialog((close) => <NewFileDialog name={name} onCreate={setSelectedPath} onClose={close} />);
  const deleteFile = async () => {
    const draft = drafts?.find((candidate) => candidate.path === path);
    // A file that exists only as a draft has nothing to delete on disk.
    const versionId = file.data?.version === null ? null : await callEngine("delete_skill_file", { name, path });
    if (draft) setDraft(draft, null);
    setSelectedPath(undefined);
    const undoDeletion = async () => {
      if (versionId) await callEngine("restore_skill_file", { name, path, version_id: versionId });
      if (draft) await restoreDraft(draft);
    };
    showToast(`Deleted ${path}`, { undo: undoDeletion });
  };
  const backButton = (
    <IconButton
      icon={ArrowLeft}
      label="Back to the Library"
      onClick={() => navigateTo({ screen: "library", skill: name })}
    />
  );
  const externalEditorButton = dir && (
    <Button variant="quiet" icon={ExternalLink} onClick={() => openInEditor(`${dir}/${path}`)}>
      Open in my editor
    </Button>
  );
  const toolbar = (
    <>
      <Select
        aria-label="File"
        value={path}
        options={[...paths].map((value) => ({
          value,
          label: unsavedPaths.includes(value) ? `${value} (unsaved)` : value,
        }))}
        onChange={setSelectedPath}
      />
      <IconButton icon={FilePlus} label="Add a file" onClick={addFile} />
      {path !== mainPath && (
        <IconButton icon={Trash2} label="Delete this file" onClick={() => deleteFile().catch(toastError)} />
      )}
      {unsavedPaths.some((other) => other !== path) && <Badge tone="warning">Another file is unsaved</Badge>}
    </>
  );
  return (
    <Screen title={name} icon={backButton} actions={externalEditorButton} fill>
      <ErrorNotice error={detail.error ?? (file.data && file.error)} />
      {/* Suppresses the error, so that loaded text stays visible if the skill is deleted concurrently. */}
      <QueryBoundary query={file.data ? { ...file, error: null } : file}>
        {(opened) =>
          drafts && !detail.isPending ? (
            <FileEditor
              name={name}
              path={path}
              opened={opened}
              draft={drafts.find((draft) => draft.path === path)}
              line={path === mainPath ? line : 1}
              toolbar={toolbar}
              onOpenFile={setSelectedPath}
            />
          ) : (
            <Loading />
          )
        }
      </QueryBoundary>
    </Screen>
  );
}
