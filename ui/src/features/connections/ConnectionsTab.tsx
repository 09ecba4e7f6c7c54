import { Plug, Plus, Trash2 } from "lucide-react";
import {
  type AssistantView,
  type ConnectionRow,
  callEngine,
  cancelTask,
  useAction,
  useOperation,
  useTasks,
} from "@/api";
import {
  Badge,
  Button,
  CodeBlock,
  Empty,
  ErrorNotice,
  IconButton,
  Notice,
  openDialog,
  QueryBoundary,
  showToast,
  toastError,
} from "@/controls";
import { formatList, pluralize } from "@/lib/format";
import { AddConnectionDialog } from "./AddConnectionDialog";
import { SecretField } from "./SecretField";

export function ConnectionsTab({ view }: { view: AssistantView }) {
  const rows = useOperation("list_connections", { assistant: view.id });
  const addButton = (
    <Button
      icon={Plus}
      onClick={() => openDialog((close) => <AddConnectionDialog assistant={view.id} onClose={close} />)}
    >
      Add a connection
    </Button>
  );
  const empty = (
    <Empty icon={Plug} title="No connections" actions={addButton}>
      A connection is an MCP server, which gives the model more tools. A skill can bring one, or you can add your own.
    </Empty>
  );
  return (
    <>
      {view.provider !== "claude-code" && (
        <Notice tone="warning">
          Connections apply only to Claude Code. This assistant's provider does not use them.
        </Notice>
      )}
      <QueryBoundary query={rows} empty={empty}>
        {(items) => (
          <>
            <div className="row">
              <p className="grow muted">These servers start with each turn, and their tools run without asking.</p>
              {addButton}
            </div>
            {items.map((row) => (
              <ConnectionCard key={row.name} view={view} row={row} />
            ))}
          </>
        )}
      </QueryBoundary>
    </>
  );
}

function ConnectionCard({ view, row }: { view: AssistantView; row: ConnectionRow }) {
  const { name, skill, line, active, same_as, variables } = row;
  const reference = { assistant: view.id, connection: name };
  const test = useAction("test_connection");
  const task = useTasks().find(({ key }) => key === `connection:${name}`);
  const isMissingValue = variables.some(({ required, status }) => required && !status.found_in);
  const removeConnection = async () => {
    const removed = view.connections.filter((connection) => connection.name === name);
    await callEngine("remove_connection", reference);
    const undoRemoval = async () => {
      const current = await callEngine("get_assistant_view", { assistant: view.id });
      await callEngine("edit_assistant", {
        assistant: view.id,
        settings: { ...current, connections: [...current.connections, ...removed] },
      });
    };
    showToast(`Removed ${name}`, { undo: undoRemoval });
  };
  return (
    <article aria-label={name} className="card column">
      <div className="row">
        <h2 className="grow truncate" dir="auto">
          {name}
        </h2>
        {task && (
          <Button size="small" variant="quiet" onClick={() => cancelTask(task)}>
            Cancel
          </Button>
        )}
        <Button size="small" busy={test.isPending} onClick={() => test.mutate(reference)}>
          Test
        </Button>
        {!skill && (
          <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => removeConnection().catch(toastError)} />
        )}
      </div>
      <div className="row wrap">
        <Badge>{skill ? `From the skill ${skill}` : "The assistant's own"}</Badge>
        {!active && <Badge>Off, like its skill</Badge>}
        {active && isMissingValue && <Badge tone="warning">Needs a value</Badge>}
      </div>
      <CodeBlock>{line}</CodeBlock>
      {same_as.length > 0 && (
        <Notice tone="warning">The same server as {formatList(same_as)}, so the model sees its tools twice.</Notice>
      )}
      {variables.map(({ name: variable, required, status }) => (
        <SecretField
          key={variable}
          label={required ? variable : `${variable} (optional)`}
          status={status}
          onSave={(value) => callEngine("save_connection_secret", { ...reference, variable, value })}
        />
      ))}
      <div className="lines" hidden={!test.error}>
        <ErrorNotice error={test.error} />
      </div>
      {test.data && (
        <div role="status" className="column tight">
          <strong>It works, and offers {pluralize(test.data.length, "tool")}.</strong>
          {test.data.map((tool) => (
            <div key={tool.name} className="row">
              <code>{tool.name}</code>
              <span className="grow truncate small muted">{tool.description}</span>
            </div>
          ))}
        </div>
      )}
    </article>
  );
}
