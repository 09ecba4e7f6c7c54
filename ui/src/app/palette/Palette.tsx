import { Bot } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { useOperation } from "@/api";
import { Dialog, ErrorNotice, Kbd, SkillIcon, Tile } from "@/controls";
import { useAssistants } from "@/shared/assistants/queries";
import { navigateTo } from "@/shared/navigation";
import { type PaletteCommand, useCommands } from "./commands";
import styles from "./Palette.module.css";

const MAX_SKILLS = 8;

type PaletteOption = { id: string; label: string; icon: ReactNode; detail?: string; note: ReactNode; run: () => void };

/** The command palette, which searches commands, assistants and skills. */
export function Palette({ onClose }: { onClose: () => void }) {
  const [query, setQuery] = useState("");
  const [selectedId, setSelectedId] = useState<string>();
  const listId = useId();
  const { options, error } = useOptions(query);
  const activeIndex = Math.max(
    0,
    options.findIndex(({ id }) => id === selectedId),
  );
  const runOption = (option?: PaletteOption) => {
    if (!option) return;
    onClose();
    option.run();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (step === 0) return runOption(options[activeIndex]);
    const nextIndex = (activeIndex + step + options.length) % options.length;
    setSelectedId(options[nextIndex]?.id);
    document.getElementById(`${listId}-${nextIndex}`)?.scrollIntoView({ block: "nearest" });
  };
  return (
    <Dialog bare title="Find anything" onClose={onClose}>
      <input
        dir="auto"
        role="combobox"
        aria-label="Find a skill, an assistant or an action"
        aria-expanded
        aria-controls={listId}
        aria-activedescendant={options.length > 0 ? `${listId}-${activeIndex}` : undefined}
        placeholder="Find a skill, an assistant or an action"
        spellCheck={false}
        className={styles.input}
        value={query}
        onChange={(event) => {
          setQuery(event.target.value);
          setSelectedId(undefined);
        }}
        onKeyDown={onKeyDown}
      />
      <ErrorNotice error={error} />
      <div id={listId} role="listbox" aria-label="Results" className={styles.list}>
        {options.map((option, index) => (
          <button
            key={option.id}
            id={`${listId}-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === activeIndex}
            className={styles.option}
            onPointerMove={() => setSelectedId(option.id)}
            onClick={() => runOption(option)}
          >
            {option.icon}
            <span dir="auto" className="truncate">
              {option.label}
            </span>
            <span dir="auto" className="grow small muted truncate">
              {option.detail}
            </span>
            <span className={styles.note}>{option.note}</span>
          </button>
        ))}
      </div>
      {options.length === 0 && <p className={styles.empty}>Nothing matches. Try other words.</p>}
    </Dialog>
  );
}

function useOptions(query: string) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const isSearching = words.length > 0;
  const request = { query, offset: 0, limit: MAX_SKILLS };
  const searchQuery = useOperation("search_catalog", request, { enabled: isSearching, keepPrevious: true });
  const assistants = (useAssistants().data ?? []).map(
    ({ id, name }): PaletteCommand => ({
      id,
      label: name,
      icon: Bot,
      note: "Assistant",
      run: () => navigateTo({ screen: "assistant", assistant: id }),
    }),
  );
  const commands = [...assistants, ...useCommands()]
    .filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)))
    .map(
      ({ icon: Icon, keys, note, id, ...command }): PaletteOption => ({
        ...command,
        id: id ?? command.label,
        note: keys ? <Kbd>{keys}</Kbd> : note,
        icon: (
          <Tile size="small">
            <Icon />
          </Tile>
        ),
      }),
    );
  const skills = (isSearching ? (searchQuery.data?.cards ?? []) : []).map(
    ({ id, name, description, icon, category, source, local_name }): PaletteOption => ({
      id,
      label: local_name ?? name,
      detail: description,
      note: <span className="truncate">{local_name ? "Library" : source}</span>,
      icon: <SkillIcon size="small" icon={icon} category={category} />,
      run: () =>
        navigateTo(local_name ? { screen: "library", skill: local_name } : { screen: "marketplace", skill: id, query }),
    }),
  );
  return { options: [...commands, ...skills], error: searchQuery.error };
}
