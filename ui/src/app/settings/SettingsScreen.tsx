import { useEffect, useEffectEvent, useState } from "react";
import { callEngine, type PreferenceChanges, type Settings, type Theme } from "@/api";
import {
  DescriptionList,
  Field,
  FilePath,
  Input,
  Kbd,
  QueryBoundary,
  Screen,
  Section,
  Select,
  Switch,
  toastError,
} from "@/controls";
import { McpSection } from "@/features/sharing/McpSection";
import { joinClasses } from "@/lib/classNames";
import { formatCount } from "@/lib/format";
import { MODIFIER } from "@/lib/keys";
import { SHORTCUTS } from "../shortcuts";
import { useSettings } from "./queries";
import styles from "./Settings.module.css";

const THEMES: { value: Theme; label: string }[] = [
  { value: "system", label: "Same as the system" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

const KEY_BINDINGS = [
  { label: "Search this screen", keys: "/" },
  { label: "Close a pane, dialog, menu or error", keys: "Esc" },
  { label: "Pick up or drop a skill, on its handle", keys: "Space" },
  { label: "Undo, while a notification offers it", keys: `${MODIFIER}Z` },
  ...SHORTCUTS.map(({ label, key }) => ({ label, keys: `${MODIFIER}${key}` })),
];

export function SettingsScreen() {
  return (
    <Screen title="Settings">
      <QueryBoundary query={useSettings()}>{(settings) => <SettingsSections settings={settings} />}</QueryBoundary>
    </Screen>
  );
}

function SettingsSections({ settings: { preferences, forced_offline, home, log, version } }: { settings: Settings }) {
  const savePreferences = (changes: PreferenceChanges) => callEngine("save_preferences", changes).catch(toastError);
  const { budget } = preferences;
  return (
    <div className={joinClasses("column", styles.sections)}>
      <Section title="General">
        <div className={styles.fields}>
          <Field label="Appearance">
            <Select value={preferences.theme} options={THEMES} onChange={(theme) => savePreferences({ theme })} />
          </Field>
        </div>
        <Switch
          label="Work offline"
          hint={
            forced_offline
              ? "On for as long as KITBAG_OFFLINE is set."
              : "Contact nothing beyond this computer. Kitbag sends no telemetry either way."
          }
          checked={forced_offline || preferences.offline}
          disabled={forced_offline}
          onChange={(offline) => savePreferences({ offline })}
        />
      </Section>
      <Section title="Budgets" description="A stack that passes one of these gets a warning. Nothing is cut.">
        <div className={styles.fields}>
          <NumberField
            label="Tokens in every prompt"
            value={budget.prompt_tokens}
            onChange={(prompt_tokens) => savePreferences({ prompt_tokens })}
          />
          <NumberField
            label="Characters in the on-demand list"
            value={budget.listing_characters}
            onChange={(listing_characters) => savePreferences({ listing_characters })}
          />
        </div>
      </Section>
      <McpSection />
      <Section title="Keyboard">
        <DescriptionList
          entries={Object.fromEntries(KEY_BINDINGS.map(({ label, keys }) => [label, <Kbd key={keys}>{keys}</Kbd>]))}
        />
      </Section>
      <Section title="About">
        <DescriptionList
          entries={{ Version: version, "Your data": <FilePath path={home} />, Log: <FilePath path={log} /> }}
        />
      </Section>
    </div>
  );
}

function NumberField({ label, value, onChange }: { label: string; value: number; onChange: (value: number) => void }) {
  const [input, setInput] = useState<string>();
  const digits = input?.replace(/[\s,_]/g, "");
  const isValid = digits === undefined || /^[1-9]\d{0,8}$/.test(digits);
  const commitInput = () => {
    if (!isValid) return;
    if (digits !== undefined) onChange(Number(digits));
    setInput(undefined);
  };
  // Navigation by keyboard shortcut unmounts the input without a blur event.
  const commitOnUnmount = useEffectEvent(commitInput);
  useEffect(() => () => commitOnUnmount(), []);
  return (
    <Field label={label} error={!isValid && "Type a whole number above 0."}>
      <Input
        inputMode="numeric"
        value={input ?? formatCount(value)}
        onChange={(event) => setInput(event.target.value)}
        onBlur={commitInput}
        onKeyDown={(event) => event.key === "Enter" && commitInput()}
      />
    </Field>
  );
}
