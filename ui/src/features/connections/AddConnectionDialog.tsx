import { useState } from "react";
import { useAction } from "@/api";
import { Dialog, DialogButtons, ErrorNotice, Field, Input, TextArea } from "@/controls";

export function AddConnectionDialog({ assistant, onClose }: { assistant: string; onClose: () => void }) {
  const [name, setName] = useState("");
  const [line, setLine] = useState("");
  const [settings, setSettings] = useState("");
  const addition = useAction("add_connection", { onSuccess: onClose, gcTime: 0 });
  const isUrl = /^\s*https?:/.test(line);
  return (
    <Dialog
      title="Add a connection"
      description="An MCP server for this assistant's runs. Your Claude Code configuration is not changed."
      onClose={onClose}
      onSubmit={() => addition.mutate({ assistant, name, line, settings: settings.split("\n") })}
      footer={<DialogButtons label="Add" busy={addition.isPending} onCancel={onClose} />}
    >
      <Field label="Name">
        <Input value={name} onChange={(event) => setName(event.target.value)} />
      </Field>
      <Field label="Command or address" hint="Such as npx -y some-server, or https://example.com/mcp.">
        <Input value={line} onChange={(event) => setLine(event.target.value)} />
      </Field>
      <Field
        label={isUrl ? "Headers" : "Environment variables"}
        hint={`One to a line, as ${isUrl ? "Header: value" : "NAME=value"}. Secrets go to the system's keychain. Give a name alone to enter its value later.`}
      >
        <TextArea rows={3} spellCheck={false} value={settings} onChange={(event) => setSettings(event.target.value)} />
      </Field>
      <ErrorNotice error={addition.error} />
    </Dialog>
  );
}
