import { Select } from "@/controls";
import { openAddProjectDialog } from "./DirectoryDialog";
import { useProjects } from "./queries";

/** A sentinel option value, which cannot collide with an absolute path. */
const ADD_OPTION_VALUE = "+";

type ProjectSelectProps = {
  emptyLabel: string;
  label?: string;
  value: string | undefined;
  onChange: (project: string | undefined) => void;
};

export function ProjectSelect({ emptyLabel, label, value, onChange }: ProjectSelectProps) {
  const projects = (useProjects().data ?? []).filter(({ exists }) => exists);
  const isUnique = (name: string) => projects.filter((project) => project.name === name).length === 1;
  const options = projects.map(({ name, path }) => ({ value: path, label: isUnique(name) ? name : path }));
  return (
    <Select
      aria-label={label}
      value={value ?? ""}
      options={[{ value: "", label: emptyLabel }, ...options, { value: ADD_OPTION_VALUE, label: "Add a project…" }]}
      onChange={(selected) =>
        selected === ADD_OPTION_VALUE ? openAddProjectDialog(onChange) : onChange(selected || undefined)
      }
    />
  );
}
