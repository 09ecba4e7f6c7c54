import { ArrowUp, Plus, Square } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { LoadedSkill } from "@/api";
import { Button, IconButton, Menu, type MenuItem, TextArea } from "@/controls";
import { navigateTo } from "@/shared/navigation";
import styles from "./chat.module.css";
import {
  type CommandSuggestion,
  completeCommand,
  type InputState,
  insertSkill,
  isComplete,
  suggestCommands,
} from "./slash";
import { setDraft, useDraft } from "./state";

/** WebKit ends an IME composition before the confirming Enter, which only this `keyCode` identifies. */
const IME_KEY_CODE = 229;

type ComposerProps = {
  assistant: string;
  skills: LoadedSkill[];
  isRunning: boolean;
  onSend: (text: string) => void;
  onStop: () => void;
};

export function Composer({ assistant, skills, isRunning, onSend, onStop }: ComposerProps) {
  const text = useDraft(assistant);
  const inputRef = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  // A negative `caret` disables suggestions.
  const [caret, setCaret] = useState(-1);
  const [activeIndex, setActiveIndex] = useState(0);
  const input = { text, caret };
  const suggestions = caret < 0 ? [] : suggestCommands(input, skills);
  const selected = suggestions[activeIndex];

  useLayoutEffect(() => {
    if (!inputRef.current) return;
    inputRef.current.style.height = "";
    if (text) inputRef.current.style.height = `${inputRef.current.scrollHeight + 2}px`;
  }, [text]);

  useEffect(() => {
    // Do not take focus during arrow-key navigation of the tab list.
    if (document.activeElement?.matches("[role=tab][aria-selected=true]:not(:hover)")) return;
    // Deferred until the command palette has restored focus.
    const timer = setTimeout(() => inputRef.current?.focus());
    return () => clearTimeout(timer);
  }, []);

  const updateInput = (nextInput: InputState) => {
    setDraft(assistant, nextInput.text);
    setCaret(nextInput.caret);
    setActiveIndex(0);
  };
  const replaceInput = (nextInput: InputState) => {
    flushSync(() => updateInput(nextInput));
    inputRef.current?.focus();
    inputRef.current?.setSelectionRange(nextInput.caret, nextInput.caret);
  };
  const submitMessage = () => {
    if (!isRunning && text.trim()) onSend(text);
    setCaret(-1);
    inputRef.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const { key, shiftKey, nativeEvent } = event;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (nativeEvent.isComposing || nativeEvent.keyCode === IME_KEY_CODE || shiftKey) return;
    if (selected && step) setActiveIndex((activeIndex + step + suggestions.length) % suggestions.length);
    else if (selected && (key === "Tab" || (key === "Enter" && !isComplete(input, selected.name))))
      replaceInput(completeCommand(input, selected.name));
    else if (selected && key === "Escape") setCaret(-1);
    else if (key === "Escape" && isRunning) onStop();
    else if (key === "Enter") submitMessage();
    else return setCaret(/^(Arrow|Home|End)/.test(key) ? -1 : caret);
    event.preventDefault();
  };
  const menu: MenuItem[] = [
    { heading: "Insert skill" },
    ...skills.map(({ name, mode }) => ({
      label: `/${name}`,
      note: mode === "always" ? "in the prompt" : "on demand",
      // Deferred until the menu has restored focus to its trigger.
      onSelect: () => setTimeout(replaceInput, 0, insertSkill(text, name)),
    })),
    "separator",
    { label: "Change the stack", onSelect: () => navigateTo({ screen: "assistant", assistant, tab: "skills" }) },
  ];
  return (
    <div className={styles.composer}>
      {selected && (
        <div role="listbox" id={listId} aria-label="Skills and commands" tabIndex={-1} className={styles.suggestions}>
          {suggestions.map((suggestion) => (
            <SuggestionOption
              key={suggestion.name}
              id={`${listId}-${suggestion.name}`}
              suggestion={suggestion}
              isActive={suggestion === selected}
              onPick={() => replaceInput(completeCommand(input, suggestion.name))}
            />
          ))}
        </div>
      )}
      <Menu
        align="start"
        items={menu}
        trigger={<IconButton icon={Plus} label="Insert skill" size="medium" variant="default" />}
      />
      <TextArea
        ref={inputRef}
        rows={1}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={selected && listId}
        aria-activedescendant={selected && `${listId}-${selected.name}`}
        placeholder="Write a message, or / for a skill"
        className={styles.input}
        value={text}
        onChange={({ target }) => updateInput({ text: target.value, caret: target.selectionStart })}
        onKeyDown={onKeyDown}
        onClick={() => setCaret(-1)}
        onBlur={() => setCaret(-1)}
      />
      <Button
        variant={isRunning ? "default" : "primary"}
        icon={isRunning ? Square : ArrowUp}
        onClick={isRunning ? onStop : submitMessage}
      >
        {isRunning ? "Stop" : "Send"}
      </Button>
    </div>
  );
}

type OptionProps = { id: string; suggestion: CommandSuggestion; isActive: boolean; onPick: () => void };

function SuggestionOption({ id, suggestion: { name, description, argument_hint }, isActive, onPick }: OptionProps) {
  const rowRef = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isActive) rowRef.current?.scrollIntoView({ block: "nearest" });
  }, [isActive]);
  return (
    <div
      ref={rowRef}
      id={id}
      role="option"
      tabIndex={-1}
      aria-selected={isActive}
      className={styles.option}
      onMouseDown={(event) => {
        // Prevents the text area from losing focus.
        event.preventDefault();
        onPick();
      }}
    >
      <code className="truncate">{[`/${name}`, argument_hint].filter(Boolean).join(" ")}</code>
      <span dir="auto" className="grow truncate small muted">
        {description}
      </span>
    </div>
  );
}
