import { useEffect } from "react";
import type { AssistantView } from "@/api";
import { Button, CodeBlock, ErrorNotice, Notice, showToast, TextArea } from "@/controls";
import { formatTokens } from "@/lib/format";
import styles from "./assistants.module.css";
import { discardDraft, forceSaveDraft, savePersona, updatePersonaDraft, usePersonaDraft } from "./personaDrafts";

export function PersonaTab({ view: { id, persona, persona_tokens } }: { view: AssistantView }) {
  const draft = usePersonaDraft(id);
  const theirs = draft?.theirs;
  useEffect(() => () => void savePersona(id), [id]);
  const acceptStoredPersona = (draftText: string, storedText: string) => {
    discardDraft(id);
    showToast("Took the other version", { undo: () => updatePersonaDraft(id, draftText, storedText) });
  };
  const statusLabel = draft?.error || theirs !== undefined ? "Not saved" : "Saving…";
  return (
    <>
      <p className="muted">Who this assistant is and how it talks. This is the system prompt; skills never alter it.</p>
      <ErrorNotice error={draft?.error} onRetry={() => savePersona(id)} />
      {draft && theirs !== undefined && (
        <Notice tone="warning" title="The persona was changed elsewhere while you typed">
          <div className="column tight">
            <CodeBlock>{theirs || "(empty)"}</CodeBlock>
            <div className="row">
              <Button size="small" onClick={() => forceSaveDraft(id, theirs)}>
                Keep mine
              </Button>
              <Button size="small" onClick={() => acceptStoredPersona(draft.text, theirs)}>
                Take this one
              </Button>
            </div>
          </div>
        </Notice>
      )}
      <TextArea
        aria-label="Persona"
        className={styles.persona}
        placeholder="You are a careful engineer on a small team. You explain your choices briefly…"
        value={draft?.text ?? persona}
        onChange={(event) => updatePersonaDraft(id, event.target.value, persona)}
        onBlur={() => savePersona(id)}
      />
      <div className="row small muted">
        <span className="grow">{persona_tokens > 0 && formatTokens(persona_tokens)}</span>
        <span>{draft ? statusLabel : "Saved"}</span>
      </div>
    </>
  );
}
