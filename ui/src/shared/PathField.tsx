import type { ReactNode } from "react";
import { Button, Field, Input, toastError } from "@/controls";

type PathFieldProps = {
  label: string;
  hint: ReactNode;
  value: string;
  onChange: (path: string) => void;
  /** Opens a native file dialog. Resolves to null if the user cancels. */
  pickPath: () => Promise<string | null>;
};

export function PathField({ label, hint, value, onChange, pickPath }: PathFieldProps) {
  return (
    <Field label={label} hint={hint}>
      <div className="row">
        <Input className="grow" value={value} onChange={(event) => onChange(event.target.value)} />
        <Button onClick={() => pickPath().then((path) => path && onChange(path), toastError)}>Choose…</Button>
      </div>
    </Field>
  );
}
