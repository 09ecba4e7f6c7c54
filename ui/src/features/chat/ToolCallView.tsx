import { ShieldQuestion } from "lucide-react";
import { callEngine, type ToolCall } from "@/api";
import { Badge, Button, CodeBlock, Disclosure, toastError } from "@/controls";
import { joinClasses } from "@/lib/classNames";
import styles from "./chat.module.css";
import { focusMessageBox } from "./messageBox";

type ToolCallViewProps = { chat: string; tool: ToolCall; isRunning: boolean };

export function ToolCallView({ chat, tool, isRunning }: ToolCallViewProps) {
  const { id, summary, input, output, failed, permission } = tool;
  const name = tool.name.replace(/^mcp__(.+?)__/, "$1: ");
  if (permission === "asked") {
    const answerPermission = (allow: boolean) => {
      callEngine("answer_permission", { chat, call: id, allow }).catch(toastError);
      // The focused button is about to unmount.
      focusMessageBox();
    };
    return (
      <fieldset aria-label={`Allow ${name}?`} className={joinClasses("card column", styles.permissionRequest)}>
        <strong role="alert" className="row">
          <ShieldQuestion /> Allow {name}?
        </strong>
        <CodeBlock>{input}</CodeBlock>
        <div className="row">
          <Button variant="primary" onClick={() => answerPermission(true)}>
            Allow
          </Button>
          <Button onClick={() => answerPermission(false)}>Deny</Button>
        </div>
      </fieldset>
    );
  }
  const pendingLabel = isRunning ? "Running" : "Not finished";
  const status = permission === "denied" ? "Denied" : output === null ? pendingLabel : failed ? "Failed" : "Done";
  return (
    <div className={styles.tool}>
      <Disclosure
        summary={
          <span className="row">
            <strong className={styles.toolName}>{name}</strong>
            <code className="grow truncate">{summary}</code>
            <Badge tone={status === "Failed" ? "danger" : "neutral"}>{status}</Badge>
          </span>
        }
      >
        {input && <CodeBlock>{input}</CodeBlock>}
        {output && <CodeBlock>{output}</CodeBlock>}
      </Disclosure>
    </div>
  );
}
