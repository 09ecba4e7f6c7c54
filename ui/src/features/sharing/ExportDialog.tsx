import { FolderOpen } from "lucide-react";
import { useState } from "react";
import { type ExportFormat, type ExportReport, pickDirectory, useAction } from "@/api";
import {
  Button,
  CodeBlock,
  Dialog,
  DialogButtons,
  ErrorNotice,
  Field,
  Notice,
  Select,
  showInFileManager,
} from "@/controls";
import { PathField } from "@/shared/PathField";
import { useProjects } from "@/shared/projects/queries";

const FORMATS: Record<ExportFormat, { label: string; description: string; pathHint: string }> = {
  kitbag: {
    label: "A file for your team",
    description: "One readable file to commit. Importing it gives a teammate the same prompt.",
    pathHint: "A folder, such as your project's, or the path of a .toml file. A new folder is made for you.",
  },
  "claude-plugin": {
    label: "A Claude Code plugin",
    description: "Its skills, its connections and an agent with its prompt. It works without Kitbag.",
    pathHint: "The plugin's own folder. It is made if it does not exist.",
  },
  zip: { label: "A zip", description: "The skill's whole folder.", pathHint: "A folder, or the path of a .zip file." },
};

type ExportDialogProps = {
  name: string;
  formats: [ExportFormat, ...ExportFormat[]];
  /** The path of a previous export, used as the default output path. */
  file?: string;
  onClose: () => void;
};

export function ExportDialog({ name, formats, file, onClose }: ExportDialogProps) {
  const [format, setFormat] = useState(formats[0]);
  const [pathInput, setPathInput] = useState<string>();
  const project = useProjects().data?.findLast(({ exists }) => exists)?.path;
  const outputPath = pathInput ?? { kitbag: file ?? project ?? "~/", "claude-plugin": "", zip: "~/" }[format];
  const exportMutation = useAction("export_item");
  if (exportMutation.data) return <ExportResultDialog exported={exportMutation.data} onClose={onClose} />;
  const isReady = outputPath.trim() !== "" && !exportMutation.isPending;
  return (
    <Dialog
      title={format === "zip" ? `Save ${name} as a zip` : `Export ${name}`}
      description="Secrets and your home folder's path are left out."
      onClose={onClose}
      onSubmit={() => isReady && exportMutation.mutate({ name, format, out: outputPath.trim() })}
      footer={<DialogButtons label={format === "zip" ? "Save" : "Export"} disabled={!isReady} onCancel={onClose} />}
    >
      {formats.length > 1 && (
        <Field label="As" hint={FORMATS[format].description}>
          <Select
            value={format}
            options={formats.map((value) => ({ value, label: FORMATS[value].label }))}
            onChange={setFormat}
          />
        </Field>
      )}
      <PathField
        label="Save in"
        hint={FORMATS[format].pathHint}
        value={outputPath}
        onChange={setPathInput}
        pickPath={() => pickDirectory("Save in")}
      />
      <ErrorNotice error={exportMutation.error} />
    </Dialog>
  );
}

function ExportResultDialog({
  exported: { path, agent, notes },
  onClose,
}: {
  exported: ExportReport;
  onClose: () => void;
}) {
  return (
    <Dialog
      title="Saved"
      onClose={onClose}
      footer={
        <>
          <Button icon={FolderOpen} onClick={() => showInFileManager(path)}>
            Show in the file manager
          </Button>
          <Button data-autofocus autoFocus variant="primary" onClick={onClose}>
            Done
          </Button>
        </>
      }
    >
      <CodeBlock>{path}</CodeBlock>
      {agent && (
        <>
          <p>To try it, run this in that folder:</p>
          <CodeBlock>{`claude --plugin-dir . --agent ${agent}`}</CodeBlock>
        </>
      )}
      {notes.length > 0 && (
        <Notice title="Good to know">
          {notes.map((note) => (
            <div key={note}>{note}</div>
          ))}
        </Notice>
      )}
    </Dialog>
  );
}
