import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { cancelTask, createQueryOptions, type ImportPlan, pickFile, useAction, useTasks } from "@/api";
import {
  Button,
  Checkbox,
  Dialog,
  DialogButtons,
  ErrorNotice,
  Loading,
  Notice,
  showToast,
  toastError,
} from "@/controls";
import { navigateTo } from "@/shared/navigation";
import { PathField } from "@/shared/PathField";
import { PlanReview } from "./PlanReview";

export function ImportDialog({ path: initialPath, onClose }: { path?: string; onClose: () => void }) {
  const [path, setPath] = useState(initialPath);
  return path ? (
    <ImportReviewDialog path={path} onClose={onClose} />
  ) : (
    <ImportFileDialog onChoose={setPath} onClose={onClose} />
  );
}

function ImportFileDialog({ onChoose, onClose }: { onChoose: (path: string) => void; onClose: () => void }) {
  const [path, setPath] = useState("");
  const pickPath = async () => {
    const selectedPath = await pickFile("Import an assistant", [{ name: "Kitbag assistant", extensions: ["toml"] }]);
    if (selectedPath) onChoose(selectedPath);
    return selectedPath;
  };
  return (
    <Dialog
      title="Import an assistant"
      description="You see what it holds before anything changes."
      onClose={onClose}
      onSubmit={() => onChoose(path.trim())}
      footer={<DialogButtons label="Review" disabled={!path.trim()} onCancel={onClose} />}
    >
      <PathField
        label="File"
        hint="Its name ends in .kitbag.toml."
        value={path}
        onChange={setPath}
        pickPath={pickPath}
      />
    </Dialog>
  );
}

function ImportReviewDialog({ path, onClose }: { path: string; onClose: () => void }) {
  // While `replace` is undefined, the engine chooses the default.
  const [replace, setReplace] = useState<boolean>();
  // A change to the file emits no event, so the plan is not cached.
  const planQuery = useQuery({
    ...createQueryOptions("plan_import", { path, replace }),
    gcTime: 0,
    placeholderData: (previous) => previous,
  });
  const tasks = useTasks(`import:${path}`);
  const openAssistant = ({ id }: ImportPlan) => {
    onClose();
    navigateTo({ screen: "assistant", assistant: id });
  };
  const importMutation = useAction("import_assistant", {
    onSuccess: (result) => {
      openAssistant(result);
      showToast(`${result.status === "replace" ? "Updated" : "Imported"} ${result.name}`);
    },
    onError: () => planQuery.refetch(),
  });
  const cancelImport = () => {
    for (const task of tasks) cancelTask(task).catch(toastError);
    onClose();
  };
  const plan = planQuery.error ? undefined : planQuery.data;
  const isUnchanged = plan?.status === "unchanged";
  const isUpdate = plan?.status === "replace";
  return (
    <Dialog
      title={isUpdate ? `Update ${plan.name}` : `Import ${plan?.wanted_name ?? "an assistant"}`}
      description="Importing runs nothing, and loses none of your work."
      onClose={cancelImport}
      footer={
        <>
          <Button data-autofocus onClick={cancelImport}>
            Cancel
          </Button>
          {plan && (
            <Button
              variant="primary"
              disabled={planQuery.isFetching || importMutation.isPending}
              onClick={() =>
                isUnchanged ? openAssistant(plan) : importMutation.mutate({ path, replace, approved: plan.hash })
              }
            >
              {isUnchanged ? `Open ${plan.name}` : `Approve and ${isUpdate ? "update" : "import"}`}
            </Button>
          )}
        </>
      }
    >
      <ErrorNotice
        error={planQuery.error ?? importMutation.error}
        onRetry={planQuery.error ? planQuery.refetch : undefined}
      />
      {planQuery.isPending && <Loading label={tasks[0]?.label || "Reading the file…"} />}
      {isUnchanged && <Notice tone="accent">{plan.name} is already here, exactly as the file has it.</Notice>}
      {plan && (isUpdate || plan.name !== plan.wanted_name) && (
        <Checkbox
          label={`Update my ${isUpdate ? plan.name : plan.wanted_name}`}
          hint={
            isUpdate
              ? "It keeps its chats, and its earlier version goes to the trash."
              : `Yours is different, so this one is called ${plan.name}.`
          }
          checked={replace ?? isUpdate}
          onChange={(checked) => setReplace(replace === undefined ? checked : undefined)}
        />
      )}
      {plan && <PlanReview plan={plan} />}
    </Dialog>
  );
}
