import { type ComponentProps, useEffect } from "react";
import { Field, Input, TextArea } from "@/controls";
import { SETTING_LABELS, saveSettingDraft, setSettingDraft, type TextSetting, useSettingDraft } from "./settingDrafts";

type SettingFieldProps = Pick<ComponentProps<typeof Field>, "hint" | "className"> & {
  assistant: string;
  setting: TextSetting;
  stored: string;
  placeholder?: string;
  isMultiline?: boolean;
};

/** Saves on blur, Enter and unmount. Text that the engine rejects remains in the field, with the error. */
export function SettingField({ assistant, setting, stored, placeholder, isMultiline, ...field }: SettingFieldProps) {
  const { text, error } = useSettingDraft(assistant, setting);
  const saveDraft = () => void saveSettingDraft(assistant, setting);
  useEffect(() => {
    // Revalidates a draft restored from local storage, since its error is not persisted.
    void saveSettingDraft(assistant, setting);
    return () => void saveSettingDraft(assistant, setting);
  }, [assistant, setting]);
  const inputProps = {
    value: text ?? stored,
    placeholder,
    onBlur: saveDraft,
    onChange: ({ target }: { target: { value: string } }) => setSettingDraft(assistant, setting, target.value),
  };
  return (
    <Field label={SETTING_LABELS[setting]} error={error} {...field}>
      {isMultiline ? (
        <TextArea rows={3} spellCheck={false} {...inputProps} />
      ) : (
        <Input
          onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && saveDraft()}
          {...inputProps}
        />
      )}
    </Field>
  );
}
