import { X } from "lucide-react";
import { callEngine, type EditProject, type ProjectView, useOperation } from "@/api";
import { Button, Chip, Section, Select, toastError } from "@/controls";

export function Technologies({ view: { path, technologies, corrected } }: { view: ProjectView }) {
  const ids = technologies.map(({ id }) => id);
  const others = (useOperation("list_technologies", null).data ?? []).filter(({ id }) => !ids.includes(id));
  const editProject = (change: Omit<EditProject, "project">) =>
    callEngine("edit_project", { project: path, ...change }).catch(toastError);
  const detected =
    technologies.length > 0 ? "From its manifests. Correct what is wrong." : "Kitbag found no manifest that it knows.";
  return (
    <Section
      title="Built with"
      description={corrected ? "As you set it." : detected}
      actions={
        corrected && (
          <Button size="small" onClick={() => editProject({ detect: true })}>
            Detect again
          </Button>
        )
      }
    >
      <div className="row wrap">
        {technologies.map(({ id, name, layer, seen_in }) => (
          <Chip
            key={id}
            aria-label={`Remove ${name} ${layer}`}
            title={seen_in ?? undefined}
            onClick={() => editProject({ technologies: ids.filter((other) => other !== id) })}
          >
            {name} <span className="muted">{layer}</span> <X size={12} />
          </Chip>
        ))}
        <Select
          size="small"
          aria-label="Add a technology"
          value=""
          options={[{ value: "", label: "Add…" }, ...others.map(({ id, name }) => ({ value: id, label: name }))]}
          onChange={(id) => editProject({ technologies: [...ids, id] })}
        />
      </div>
    </Section>
  );
}
