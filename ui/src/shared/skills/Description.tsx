import { useLayoutEffect, useRef, useState } from "react";
import { Button } from "@/controls";
import styles from "./skills.module.css";

/** Renders `text` with a line clamp, so that the buttons below it stay visible. */
export function Description({ text }: { text: string }) {
  const paragraphRef = useRef<HTMLParagraphElement>(null);
  const [isTruncated, setTruncated] = useState(false);
  const [isExpanded, setExpanded] = useState(false);
  useLayoutEffect(() => {
    const element = paragraphRef.current;
    if (text && element && !isExpanded) setTruncated(element.scrollHeight > element.clientHeight + 1);
  }, [text, isExpanded]);
  return (
    <div>
      <p ref={paragraphRef} dir="auto" className={isExpanded ? undefined : styles.clamped}>
        {text}
      </p>
      {isTruncated && (
        <span className="small muted">
          <Button variant="link" aria-expanded={isExpanded} onClick={() => setExpanded(!isExpanded)}>
            {isExpanded ? "Less" : "More"}
          </Button>
        </span>
      )}
    </div>
  );
}
