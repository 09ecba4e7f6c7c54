import { useMutation } from "@tanstack/react-query";
import { useEffect, useId, useState } from "react";
import type { MergeConflict, MergeSide, TextMerge } from "@/api";
import { Button, Dialog, ErrorNotice, Radio } from "@/controls";
import { joinClasses } from "@/lib/classNames";
import { pluralize } from "@/lib/format";
import { CodeEditor } from "./CodeEditor";
import styles from "./MergeDialog.module.css";
import {
  chooseSide,
  chooseSideForAll,
  countUnresolved,
  createResolution,
  listConflicts,
  locateConflicts,
  type Resolution,
} from "./resolution";

export type MergeResult = {
  /** The merged text for each element of `textMerges`, keyed by path. */
  texts: Record<string, string>;
  /** The selected side for each element of `fileConflicts`, keyed by path. */
  fileSides: Record<string, MergeSide>;
};

type MergeDialogProps = {
  title: string;
  description: string;
  submitLabel: string;
  textMerges: TextMerge[];
  /** Conflicts between whole files, such as a binary file or a deletion. */
  fileConflicts?: MergeConflict[];
  /** If the promise rejects, the dialog shows the error and retains its state. */
  onSubmit: (result: MergeResult) => Promise<void>;
  onClose: () => void;
};

/** Keyed by the JSON of `textMerges`, so that a reopened dialog restores its choices and edited text. */
const cachedResolutions = new Map<string, Resolution[]>();

/** Prompts for a side of each merge conflict, with an editable preview of the merged file. */
export function MergeDialog(props: MergeDialogProps) {
  const { title, description, submitLabel, textMerges, fileConflicts = [], onSubmit, onClose } = props;
  const [cacheKey] = useState(() => JSON.stringify(textMerges));
  const [resolutions, setResolutions] = useState(
    () => cachedResolutions.get(cacheKey) ?? textMerges.map(createResolution),
  );
  useEffect(() => void cachedResolutions.set(cacheKey, resolutions), [cacheKey, resolutions]);
  const [fileSides, setFileSides] = useState<MergeResult["fileSides"]>({});
  const submission = useMutation({ mutationFn: onSubmit });
  const unresolvedCount = resolutions.reduce(
    (count, resolution) => count + countUnresolved(resolution),
    fileConflicts.filter(({ path }) => !Object.hasOwn(fileSides, path)).length,
  );

  const resolveAllConflicts = (side: MergeSide) => {
    setResolutions(resolutions.map((resolution) => chooseSideForAll(resolution, side)));
    setFileSides(Object.fromEntries(fileConflicts.map(({ path }) => [path, side])));
  };
  const submitResult = () => {
    if (unresolvedCount > 0 || submission.isPending) return;
    const texts = Object.fromEntries(resolutions.map(({ textMerge, text }) => [textMerge.path, text]));
    submission.mutate({ texts, fileSides });
  };
  const footer = (
    <>
      <Button onClick={() => resolveAllConflicts("mine")}>All mine</Button>
      <Button onClick={() => resolveAllConflicts("theirs")}>All theirs</Button>
      <span role="status" className="grow small muted">
        {unresolvedCount > 0 && `${pluralize(unresolvedCount, "choice")} left`}
      </span>
      <Button onClick={onClose}>Not now</Button>
      <Button type="submit" variant="primary" disabled={unresolvedCount > 0} busy={submission.isPending}>
        {submitLabel}
      </Button>
    </>
  );
  return (
    <Dialog
      size="large"
      title={title}
      description={
        <div className="column">
          {description}
          <ErrorNotice error={submission.error} />
        </div>
      }
      footer={footer}
      onSubmit={submitResult}
      onClose={onClose}
    >
      {resolutions.map((resolution, index) => (
        <TextResolver
          key={resolution.textMerge.path}
          resolution={resolution}
          onChange={(changed) => setResolutions((previous) => previous.with(index, changed))}
        />
      ))}
      {fileConflicts.map(({ path, mine, theirs }) => (
        <ConflictChoice
          key={path}
          legend={path}
          alternatives={{ mine, theirs, both: null }}
          side={fileSides[path]}
          onChoose={(side) => setFileSides({ ...fileSides, [path]: side })}
        />
      ))}
    </Dialog>
  );
}

type TextResolverProps = { resolution: Resolution; onChange: (resolution: Resolution) => void };

function TextResolver({ resolution, onChange }: TextResolverProps) {
  const { textMerge, sides, text } = resolution;
  const getPosition = (index: number) => ({ offset: locateConflicts(resolution)[index]?.from ?? 0 });
  const [scrollTarget, setScrollTarget] = useState(() => getPosition(0));
  return (
    <div className={styles.file}>
      <div className="column">
        {listConflicts(textMerge).map((conflict, index) => (
          <ConflictChoice
            key={`${conflict.line}:${conflict.mine}:${conflict.theirs}`}
            legend={`${textMerge.path}, line ${conflict.line}`}
            alternatives={conflict}
            side={sides[index]}
            onChoose={(side) => {
              onChange(chooseSide(resolution, index, side));
              setScrollTarget(getPosition(index));
            }}
          />
        ))}
      </div>
      <div className={styles.result}>
        <span className="small muted">The result, which you can edit</span>
        <CodeEditor
          label={`Result for ${textMerge.path}`}
          text={text}
          isMarkdown={/\.(md|markdown)$/i.test(textMerge.path)}
          scrollTarget={scrollTarget}
          onChange={(edited) => onChange({ ...resolution, text: edited })}
        />
      </div>
    </div>
  );
}

type ConflictChoiceProps = {
  legend: string;
  alternatives: { mine: string; theirs: string; both: string | null };
  side?: MergeSide;
  onChoose: (side: MergeSide) => void;
};

function ConflictChoice({ legend, alternatives: { mine, theirs, both }, side, onChoose }: ConflictChoiceProps) {
  const groupId = useId();
  const renderOption = (value: MergeSide, label: string, text?: string) => (
    <label htmlFor={groupId + value} className={joinClasses(styles.option, side === value && styles.selected)}>
      <span className="row">
        <Radio
          id={groupId + value}
          name={groupId}
          aria-label={label}
          checked={side === value}
          onChange={() => onChoose(value)}
        />
        <strong>{label}</strong>
      </span>
      {text !== undefined && <code className="lines">{text.trimEnd() || "(no text)"}</code>}
    </label>
  );
  return (
    <fieldset className={styles.options}>
      <legend className="small muted">{legend}</legend>
      {renderOption("mine", "Keep mine", mine)}
      {renderOption("theirs", "Take theirs", theirs)}
      {both !== null && renderOption("both", "Keep both")}
    </fieldset>
  );
}
