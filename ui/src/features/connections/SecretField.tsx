import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import type { SecretStatus } from "@/api";
import { Button, ErrorNotice, Field, Input, showToast } from "@/controls";

type SecretFieldProps = {
  label: string;
  status: SecretStatus;
  /** An empty `value` deletes the secret. */
  onSave: (value: string) => Promise<unknown>;
};

/** A write-only input: the frontend never reads a stored secret. */
export function SecretField({ label, status: { variable, found_in }, onSave }: SecretFieldProps) {
  const [value, setValue] = useState("");
  const save = useMutation({ mutationFn: onSave, onSuccess: () => setValue(""), gcTime: 0 });
  const reportUnsavedValue = useEffectEvent(() => {
    if (value.trim() && !save.isPending)
      showToast("The secret that you typed is not saved. Type it again and choose Save.");
  });
  useEffect(() => () => reportUnsavedValue(), []);
  const hints = {
    keychain: "Saved in the system's keychain.",
    environment: `Taken from the environment variable ${variable}.`,
    nowhere: `Not set. Save it in the system's keychain here, or set the environment variable ${variable}.`,
  };
  return (
    <form
      className="column tight"
      onSubmit={(event) => {
        event.preventDefault();
        if (value.trim()) save.mutate(value);
      }}
    >
      <Field label={label} hint={hints[found_in ?? "nowhere"]}>
        <div className="row">
          <Input
            type="password"
            className="grow"
            placeholder={found_in ? "••••••••" : undefined}
            value={value}
            onChange={(event) => setValue(event.target.value)}
          />
          <Button type="submit" busy={save.isPending} disabled={!value.trim()}>
            Save
          </Button>
          {found_in === "keychain" && <Button onClick={() => save.mutate("")}>Forget</Button>}
        </div>
      </Field>
      <ErrorNotice error={save.error} />
    </form>
  );
}
