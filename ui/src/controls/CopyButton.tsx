import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { copyText } from "@/api";
import { Button, type ButtonProps } from "./Button";
import { toastError } from "./Toast";

const CONFIRMATION_DURATION_MS = 1500;

type CopyButtonProps = ButtonProps & {
  /** The text to copy, or a function that loads it on click. */
  text: string | (() => Promise<string>);
};

export function CopyButton({ text, children = "Copy", ...rest }: CopyButtonProps) {
  const [copied, setCopied] = useState(false);
  const copyToClipboard = async () => {
    await copyText(typeof text === "string" ? text : await text());
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRMATION_DURATION_MS);
  };
  return (
    <Button
      icon={copied ? Check : Copy}
      aria-live="polite"
      onClick={() => copyToClipboard().catch(toastError)}
      {...rest}
    >
      {copied ? "Copied" : children}
    </Button>
  );
}
