import { Check, SearchX } from "lucide-react";
import { useState } from "react";
import { type RegistrySkill, useOperation } from "@/api";
import { Badge, Button, Dialog, Empty, Input, QueryBoundary } from "@/controls";
import { pluralize } from "@/lib/format";
import { useInstall } from "@/shared/install";
import styles from "./sources.module.css";

type RegistryDialogProps = { query: string; assistant?: string; onClose: () => void };

export function RegistryDialog({ query, assistant, onClose }: RegistryDialogProps) {
  const [input, setInput] = useState(query);
  const [submitted, setSubmitted] = useState(query.trim());
  const result = useOperation("search_registry", { query: submitted }, { enabled: submitted !== "" });
  return (
    <Dialog
      title="Search skills.sh"
      description="Your words are sent to skills.sh, a public directory. Kitbag has not reviewed what it lists."
      onClose={onClose}
      onSubmit={() => (input.trim() === submitted && submitted ? void result.refetch() : setSubmitted(input.trim()))}
      footer={<Button onClick={onClose}>Close</Button>}
    >
      <div className="row">
        <Input aria-label="Words to send" value={input} onChange={(event) => setInput(event.target.value)} />
        <Button type="submit" variant="primary" busy={result.isFetching}>
          Search
        </Button>
      </div>
      {submitted && (
        <QueryBoundary query={result} empty={<Empty icon={SearchX} title="skills.sh found nothing" />}>
          {(skills) => (
            <ul className={styles.list}>
              {skills.map((skill) => (
                <RegistryResult key={`${skill.link} ${skill.skill}`} result={skill} assistant={assistant} />
              ))}
            </ul>
          )}
        </QueryBoundary>
      )}
    </Dialog>
  );
}

function RegistryResult({ result, assistant }: { result: RegistrySkill; assistant?: string }) {
  const install = useInstall();
  return (
    <li className={styles.row}>
      <div className={styles.names}>
        <strong dir="auto" className="truncate">
          {result.name}
        </strong>
        <span className="small muted truncate">{`${result.source} · ${pluralize(result.installs, "install")}`}</span>
      </div>
      {install.data?.skills.some(({ failure }) => !failure) ? (
        <Badge tone="accent" icon={Check}>
          Installed
        </Badge>
      ) : (
        <Button
          size="small"
          aria-label={`Install ${result.name}`}
          busy={install.isPending}
          onClick={() => install.mutate({ from: result.link, skills: [result.skill], assistant })}
        >
          Install
        </Button>
      )}
    </li>
  );
}
