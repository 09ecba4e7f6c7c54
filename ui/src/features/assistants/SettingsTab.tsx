import { Copy, Trash2 } from "lucide-react";
import type { AssistantView } from "@/api";
import { Button, Section } from "@/controls";
import { ProviderSettings } from "@/features/connections/ProviderSettings";
import { SettingField } from "@/features/connections/SettingField";
import { duplicateAssistant, removeAssistant } from "./actions";
import styles from "./assistants.module.css";

export function SettingsTab({ view }: { view: AssistantView }) {
  return (
    <>
      <SettingField assistant={view.id} setting="name" stored={view.name} className={styles.name} />
      <ProviderSettings view={view} />
      <Section
        title="Duplicate or remove"
        description="A copy gets the persona, the stack and your decisions. Removing can be undone."
      >
        <div className="row">
          <Button icon={Copy} onClick={() => duplicateAssistant(view.id)}>
            Duplicate
          </Button>
          <Button icon={Trash2} variant="danger" onClick={() => removeAssistant(view.id)}>
            Remove
          </Button>
        </div>
      </Section>
    </>
  );
}
