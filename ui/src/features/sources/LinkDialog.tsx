import { useMutation } from "@tanstack/react-query";
import { FileArchive, Folder } from "lucide-react";
import { type AddedSource, callEngine, pickDirectory, pickFile, useTasks } from "@/api";
import { Button, Dialog, ErrorNotice, Field, Input, showToast, toastError } from "@/controls";
import { TaskProgress } from "@/controls/TaskProgress";
import { pluralize } from "@/lib/format";
import { useFormDraft } from "@/lib/useFormDraft";
import { installSkills } from "@/shared/install";
import { cancelTasks } from "./queries";

export type LinkOptions = {
  /** The id of an assistant to attach the installed skills to. */
  assistant?: string;
  /** If true, the dialog only adds a source and does not offer to install. */
  asSource?: boolean;
};

const FILE_FILTERS = [{ name: "Skills and archives", extensions: ["md", "zip", "skill", "gz", "tgz", "tar"] }];

function describeAddedSource({ name, skills, already_listed, replaced_default }: AddedSource): string {
  const contents =
    skills > 0 ? `with ${pluralize(skills, "skill")}` : "but none of its skills can be used. Open it to see why";
  if (already_listed) return `${name} is already a source. Synced it: ${pluralize(skills, "skill")}`;
  if (replaced_default) return `Added ${name}, ${contents}. It replaces the default source ${replaced_default}`;
  return `Added ${name}, ${contents}`;
}

export function LinkDialog({ assistant, asSource, onClose }: LinkOptions & { onClose: () => void }) {
  const draft = useFormDraft(sessionStorage, asSource ? "source-draft" : "link-draft", { link: "", name: "" });
  const { link, name } = draft.values;
  const discardAndClose = () => {
    draft.discard();
    onClose();
  };
  const tasks = [...useTasks("link:"), ...useTasks("install:")];
  const submission = useMutation({
    mutationFn: async (action: "install" | "source") => {
      if (action === "source") {
        const source = await callEngine("add_source", { link, name: name.trim() || undefined });
        showToast(describeAddedSource(source));
        return discardAndClose();
      }
      const { skills } = await installSkills({ from: link, assistant });
      if (skills.some(({ failure }) => !failure)) discardAndClose();
    },
  });
  const isBlocked = !link.trim() || submission.isPending;
  const submitLink = (action: "install" | "source") => !isBlocked && submission.mutate(action);
  const isSubmitting = (action: string) => submission.isPending && submission.variables === action;
  const updateLink = (text: string) => {
    draft.update({ link: text });
    if (!submission.isPending) submission.reset();
  };
  const applyPickedPath = (pathPromise: Promise<string | null>) =>
    pathPromise.then((path) => path && updateLink(path), toastError);
  const closeDialog = () => {
    if (submission.isPending) cancelTasks(tasks);
    onClose();
  };
  const cancelDialog = () => {
    draft.discard();
    closeDialog();
  };
  return (
    <Dialog
      title={asSource ? "Add a source" : "Add from link"}
      description={
        asSource
          ? "Its skills join the Marketplace. Nothing is installed."
          : "Install skills from it now, or add it as a source to browse them in the Marketplace."
      }
      onClose={closeDialog}
      onSubmit={() => submitLink(asSource ? "source" : "install")}
      footer={
        <>
          <Button onClick={cancelDialog}>Cancel</Button>
          {!asSource && (
            <Button disabled={!link.trim()} busy={isSubmitting("source")} onClick={() => submitLink("source")}>
              Add as a source
            </Button>
          )}
          <Button
            type="submit"
            variant="primary"
            disabled={!link.trim()}
            busy={isSubmitting(asSource ? "source" : "install")}
          >
            {asSource ? "Add source" : "Install"}
          </Button>
        </>
      }
    >
      <Field label="Link or path" hint="A repository, a page of one, an archive, a site, or an npx skills add command.">
        <Input value={link} placeholder="owner/repo" onChange={(event) => updateLink(event.target.value)} />
      </Field>
      <div className="row">
        <Button size="small" icon={Folder} onClick={() => applyPickedPath(pickDirectory("Choose a folder of skills"))}>
          Choose a folder…
        </Button>
        <Button
          size="small"
          icon={FileArchive}
          onClick={() => applyPickedPath(pickFile("Choose a skill", FILE_FILTERS))}
        >
          Choose a file…
        </Button>
      </div>
      {asSource && (
        <Field label="Name" hint="Optional. Without one, it is named after the link.">
          <Input value={name} onChange={(event) => draft.update({ name: event.target.value })} />
        </Field>
      )}
      {submission.isPending && tasks[0] && <TaskProgress task={tasks[0]} />}
      <ErrorNotice error={submission.error} />
    </Dialog>
  );
}
