import { ArrowRight, Import } from "lucide-react";
import { useState } from "react";
import { hasCode, useAction, useOperation } from "@/api";
import { Button, Dialog, ErrorNotice, Field, Input, QueryBoundary } from "@/controls";
import { importAssistant } from "@/features/sharing/actions";
import { joinClasses } from "@/lib/classNames";
import { navigateTo } from "@/shared/navigation";
import styles from "./assistants.module.css";

export function NewAssistantDialog({ onClose }: { onClose: () => void }) {
  const templates = useOperation("list_templates", null);
  const [name, setName] = useState("");
  const creation = useAction("create_assistant", {
    onSuccess: ({ id }) => {
      onClose();
      navigateTo({ screen: "assistant", assistant: id });
    },
  });
  const createAssistant = (template?: string) =>
    creation.isPending || creation.mutate({ name: name.trim() || undefined, template });
  const nameError = hasCode(creation.error, "invalid", "name_taken") ? creation.error.message : undefined;
  const renderTemplate = (title: string, description: string, skills: string[], template?: string) => (
    <button
      key={title}
      type="button"
      className={joinClasses("card", styles.template)}
      onClick={() => createAssistant(template)}
    >
      <span className="row">
        <strong className="grow">{title}</strong>
        <span className={styles.create}>
          Create <ArrowRight />
        </span>
      </span>
      <span className="small">{description}</span>
      {skills.length > 0 && <span className={styles.skills}>{skills.join(", ")}</span>}
    </button>
  );
  return (
    <Dialog
      title="New assistant"
      description="An assistant is a persona and a stack of skills. You can change both later."
      onClose={onClose}
      onSubmit={() => createAssistant()}
      footer={
        <>
          <Button
            icon={Import}
            onClick={() => {
              onClose();
              importAssistant();
            }}
          >
            Import from a file
          </Button>
          <span className="grow" />
          <Button onClick={onClose}>Cancel</Button>
        </>
      }
    >
      <Field label="Name" error={nameError}>
        <Input placeholder="Optional" value={name} onChange={(event) => setName(event.target.value)} />
      </Field>
      {!nameError && <ErrorNotice error={creation.error} />}
      <h3>Start from</h3>
      <div className="pair">
        {renderTemplate("Blank", "No persona and no skills. Build it yourself.", [])}
        <QueryBoundary query={templates}>
          {(items) =>
            items.map(({ id, name, description, always, on_demand }) =>
              renderTemplate(name, description, [...always, ...on_demand], id),
            )
          }
        </QueryBoundary>
      </div>
    </Dialog>
  );
}
