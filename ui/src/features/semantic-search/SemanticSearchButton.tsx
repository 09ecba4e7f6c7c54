import { Sparkles } from "lucide-react";
import { describeError, hasCode, pickDirectory, useAction, useOperation, useTasks } from "@/api";
import { Button, showToast } from "@/controls";
import { lazyComponent } from "@/lib/lazyComponent";

const SemanticSearchMenu = lazyComponent(async () => (await import("./SemanticSearchMenu")).SemanticSearchMenu);

const TOOLTIP = "Finds skills that say what you mean in other words. Downloads a 24 MB model from Hugging Face.";

/** Enables semantic search on click. While it is enabled or downloading, renders `SemanticSearchMenu` instead. */
export function SemanticSearchButton() {
  const status = useOperation("get_semantic_search_status", null).data;
  const [task] = useTasks("meaning:");
  const enableMutation = useAction("enable_semantic_search", { onError: showEnableError });

  async function chooseModelDirectory() {
    const directory = await pickDirectory("Choose the folder that holds all-MiniLM-L6-v2");
    if (directory) enableMutation.mutate({ folder: directory });
  }

  function showEnableError(error: unknown) {
    if (hasCode(error, "cancelled")) return;
    const { message, hint } = describeError(error);
    showToast(message, { detail: hint, action: { label: "Use a folder…", run: chooseModelDirectory } });
  }

  if (!status?.on && !task) {
    return (
      <Button
        size="small"
        variant="quiet"
        icon={Sparkles}
        title={TOOLTIP}
        busy={enableMutation.isPending}
        onClick={() => enableMutation.mutate({})}
      >
        Search by meaning
      </Button>
    );
  }
  return <SemanticSearchMenu status={status} task={task} onChooseDirectory={chooseModelDirectory} />;
}
