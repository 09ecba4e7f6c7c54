import { ArrowLeft, File, FileTerminal } from "lucide-react";
import { type FileSummary, useOperation } from "@/api";
import { Button, FileText, IncrementalList, Notice, QueryBoundary } from "@/controls";
import { formatBytes } from "@/lib/format";
import styles from "./skills.module.css";

const FILE_PAGE_SIZE = 200;

type SkillFilesProps = { skill: string; files: FileSummary[]; open?: string; onOpen: (path?: string) => void };

export function SkillFiles({ skill, files, open, onOpen }: SkillFilesProps) {
  if (open) return <FileViewer skill={skill} path={open} onBack={() => onOpen(undefined)} />;
  return (
    <IncrementalList items={files} pageSize={FILE_PAGE_SIZE}>
      {(visibleFiles) => (
        <ul aria-label="Files">
          {visibleFiles.map(({ path, bytes, executable }) => (
            <li key={path}>
              <button type="button" className={styles.row} onClick={() => onOpen(path)}>
                {executable ? <FileTerminal className="muted" /> : <File className="muted" />}
                <code className="grow">{path}</code>
                <span className="small muted">
                  {executable && "executable · "}
                  {formatBytes(bytes)}
                </span>
              </button>
            </li>
          ))}
        </ul>
      )}
    </IncrementalList>
  );
}

function FileViewer({ skill, path, onBack }: { skill: string; path: string; onBack: () => void }) {
  const file = useOperation("read_catalog_file", { skill, path });
  return (
    <>
      <div className="row">
        <Button autoFocus size="small" icon={ArrowLeft} onClick={onBack}>
          All files
        </Button>
        <code className="truncate">{path}</code>
      </div>
      <QueryBoundary query={file}>
        {({ text }) =>
          text === null ? <Notice>This file is not text, or is too large to show.</Notice> : <FileText text={text} />
        }
      </QueryBoundary>
    </>
  );
}
