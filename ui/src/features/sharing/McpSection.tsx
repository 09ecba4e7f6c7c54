import { useState } from "react";
import { CodeBlock, Field, Section, Select } from "@/controls";
import { CopyButton } from "@/controls/CopyButton";
import { useAssistants } from "@/shared/assistants/queries";
import styles from "./sharing.module.css";

/** Shows the configuration snippets that register `kitbag mcp` with an agent. */
export function McpSection() {
  const assistants = useAssistants().data ?? [];
  const [assistant, setAssistant] = useState("");
  // The id, unlike the name, needs no shell quoting and is stable across renames.
  const args = assistant ? ["mcp", "--assistant", assistant] : ["mcp"];
  return (
    <Section
      title="Let an agent use your library"
      description="The kitbag command line is also an MCP server, with which an agent finds and loads the skill for a task. It never installs anything. The command must be on your PATH."
    >
      <Field label="Skills on offer" className={styles.choice}>
        <Select
          value={assistant}
          options={[
            { value: "", label: "The whole library" },
            ...assistants.map(({ id, name }) => ({ value: id, label: `Those of ${name}` })),
          ]}
          onChange={setAssistant}
        />
      </Field>
      <Snippet label="For Claude Code, run" text={`claude mcp add --scope user kitbag -- kitbag ${args.join(" ")}`} />
      <Snippet
        label="For other tools, add to their MCP settings"
        text={JSON.stringify({ mcpServers: { kitbag: { command: "kitbag", args } } })}
      />
    </Section>
  );
}

function Snippet({ label, text }: { label: string; text: string }) {
  return (
    <div className="column tight">
      <span className="small muted">{label}</span>
      <div className="row">
        <CodeBlock className="grow">{text}</CodeBlock>
        <CopyButton size="small" text={text} />
      </div>
    </div>
  );
}
