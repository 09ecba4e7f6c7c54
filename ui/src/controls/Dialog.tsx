import { Fragment, type ReactNode } from "react";
import { lazyComponent } from "@/lib/lazyComponent";
import { createStore } from "@/lib/store";
import { Button, type ButtonProps } from "./Button";

export type DialogProps = {
  title: string;
  description?: ReactNode;
  size?: "small" | "medium" | "large";
  /** The dialog's buttons, with the primary button last. */
  footer?: ReactNode;
  onSubmit?: () => void;
  onClose: () => void;
  /** Renders only `children`, without padding. `title` remains as the accessible name. */
  bare?: boolean;
  children?: ReactNode;
};

/** A modal dialog, open while mounted. It focuses the `data-autofocus` element, or else the first field. */
export const Dialog = lazyComponent<DialogProps>(async () => (await import("./DialogPopup")).DialogPopup);

const dialogStore = createStore<{ id: number; content: ReactNode }[]>([]);
let nextId = 0;

/** Mounts a dialog in `DialogHost`, so that it outlives the calling component. */
export function openDialog(render: (close: () => void) => ReactNode): void {
  const id = nextId++;
  const closeDialog = () => dialogStore.set(dialogStore.get().filter((dialog) => dialog.id !== id));
  dialogStore.set([...dialogStore.get(), { id, content: render(closeDialog) }]);
}

/** Opens a dialog, and resolves to the value that it passes to `onAnswer`. */
export function promptDialog<Answer>(render: (onAnswer: (value: Answer) => void) => ReactNode): Promise<Answer> {
  return new Promise((resolve) =>
    openDialog((close) =>
      render((value) => {
        close();
        resolve(value);
      }),
    ),
  );
}

/** Asks the user to confirm an irreversible action. A reversible action should offer Undo instead. */
export function confirmAction(options: { title: string; description: ReactNode; action: string }): Promise<boolean> {
  return promptDialog<boolean>((onAnswer) => (
    <Dialog
      size="small"
      title={options.title}
      description={options.description}
      onClose={() => onAnswer(false)}
      footer={
        <DialogButtons
          label={options.action}
          variant="danger"
          onClick={() => onAnswer(true)}
          focusCancel
          onCancel={() => onAnswer(false)}
        />
      }
    />
  ));
}

type DialogButtonsProps = ButtonProps & { label: string; focusCancel?: boolean; onCancel: () => void };

/** A dialog footer with Cancel and a primary button, which submits the form unless `onClick` is set. */
export function DialogButtons({ label, focusCancel, onCancel, ...rest }: DialogButtonsProps) {
  return (
    <>
      <Button data-autofocus={focusCancel} onClick={onCancel}>
        Cancel
      </Button>
      <Button type={rest.onClick ? "button" : "submit"} variant="primary" {...rest}>
        {label}
      </Button>
    </>
  );
}

export function DialogHost() {
  return dialogStore.useValue().map(({ id, content }) => <Fragment key={id}>{content}</Fragment>);
}
