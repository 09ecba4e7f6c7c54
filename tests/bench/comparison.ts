import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { BINARY_DIRECTORY, Home, REPOSITORY_ROOT } from "../harness/index.ts";
import { computeMedian, formatMilliseconds, printHeader, printRow, RUN_COUNT, timeCommand } from "./measure.ts";
import { writeSkills } from "./skills.ts";

const PEERS = ["gh", "openskills", "skills"] as const;
const NO_TELEMETRY_ENV = {
  DISABLE_TELEMETRY: "1",
  DO_NOT_TRACK: "1",
  GH_TELEMETRY: "false",
  GH_NO_UPDATE_NOTIFIER: "1",
};
/** A peer slower than this is timed once. No peer has a cache, so its first run is representative. */
const SLOW_THRESHOLD_MS = 4000;
const DEFAULT_SKILL_COUNT = 2500;

type Program = "kitbag" | "cp" | (typeof PEERS)[number];
type Commands = Partial<Record<Program, string>>;

/** A temporary home directory with an empty git repository, which is the working directory of every command. */
class Sandbox extends Home {
  readonly project = join(this.path, "project");

  constructor() {
    super();
    const directories = [
      BINARY_DIRECTORY,
      process.env.KITBAG_PEERS,
      dirname(process.execPath),
      join(REPOSITORY_ROOT, "tests/bench/peers/node_modules/.bin"),
      this.env.PATH,
    ];
    Object.assign(this.env, NO_TELEMETRY_ENV, { PATH: directories.join(":") });
    execFileSync("git", ["init", "-q", this.project]);
  }

  runTimed(command: string): number {
    return timeCommand(command.split(" "), this.project, this.env);
  }
}

/** Prints one row with the duration of each of `commands`. `measureCommand` returns the milliseconds of one run. */
function comparePrograms(label: string, commands: Commands, measureCommand: (command: string) => number): void {
  const timeProgram = (program: Program) => {
    const command = commands[program];
    if (!command) return undefined;
    const measureRun = () => measureCommand(`${program} ${command}`);
    const warmUp = measureRun();
    return program !== "kitbag" && warmUp > SLOW_THRESHOLD_MS
      ? warmUp
      : computeMedian(Array.from({ length: RUN_COUNT }, measureRun));
  };
  const [kitbagMs = 0, peers] = [timeProgram("kitbag"), PEERS.map(timeProgram)];
  const fastest = Math.min(...peers.filter((peer) => peer !== undefined));
  printRow(
    label,
    formatMilliseconds(kitbagMs),
    ...peers.map(formatMilliseconds),
    `${(fastest / kitbagMs).toFixed(1)}×`,
    formatMilliseconds(timeProgram("cp")),
  );
}

function timeInEmptyHome(command: string): number {
  const sandbox = new Sandbox();
  execFileSync("sync");
  const elapsed = sandbox.runTimed(command);
  sandbox.removeDirectory();
  return elapsed;
}

function compareInstalls(source: string, name: string, count: string): void {
  const [local, agent] = ["--from-local --agent claude-code", "-a claude-code -y"];
  const [skillPath, remote] = [`${source}/skills/${name}`, `file://${source}`];
  const rows: Record<string, Commands> = {
    [`List a folder of ${count}`]: {
      kitbag: `add ${source} --list`,
      gh: `skill install ${source} --from-local`,
      skills: `add ${source} -l`,
    },
    [`List a git repository of ${count}`]: { kitbag: `add ${remote} --list`, skills: `add ${remote} -l` },
    "Install one by path": {
      kitbag: `add ${skillPath}`,
      gh: `skill install ${skillPath} --all ${local}`,
      openskills: `install ${skillPath} -y`,
      skills: `add ${skillPath} ${agent}`,
    },
    [`Install one of ${count} by name`]: {
      kitbag: `add ${source} --skill ${name}`,
      gh: `skill install ${source} ${name} ${local}`,
      skills: `add ${source} -s ${name} ${agent}`,
    },
    "The same, from git": { kitbag: `add ${remote} --skill ${name}`, skills: `add ${remote} -s ${name} ${agent}` },
    [`Install all ${count}`]: {
      kitbag: `add ${source} --all --yes`,
      gh: `skill install ${source} --all ${local}`,
      openskills: `install ${source} -y`,
      skills: `add ${source} -s * ${agent}`,
      cp: `-r ${source}/skills copy`,
    },
    [`Install all ${count} from git`]: {
      kitbag: `add ${remote} --all --yes`,
      openskills: `install ${remote} -y`,
      skills: `add ${remote} -s * ${agent}`,
    },
  };
  for (const [label, commands] of Object.entries(rows)) comparePrograms(label, commands, timeInEmptyHome);
}

function compareInstalled(count: number, seed: number): void {
  const sandbox = new Sandbox();
  const directory = join(sandbox.project, ".claude/skills");
  const names = writeSkills(directory, count, seed);
  sandbox.runTimed(`kitbag add ${directory} --all --yes`);
  const label = count.toLocaleString("en");
  const lists = { gh: "skill list --json skillName,path", openskills: "list", skills: "list --json" };
  const rows = {
    [`List ${label} installed`]: { kitbag: "list --json", ...lists },
    [`Scan ${label} in tool folders`]: { kitbag: "scan --project . --json", ...lists },
  };
  for (const [rowLabel, commands] of Object.entries(rows)) {
    comparePrograms(rowLabel, commands, (command) => sandbox.runTimed(command));
    if (count < DEFAULT_SKILL_COUNT) continue;
    comparePrograms("The same, with no cache", commands, (command) => {
      rmSync(join(sandbox.path, ".kitbag/cache"), { recursive: true, force: true });
      return sandbox.runTimed(command);
    });
  }
  const name = names[0] ?? "";
  const backupDirectory = join(sandbox.path, "spare");
  mkdirSync(backupDirectory);
  sandbox.runTimed(`cp -r ${directory}/${name} ${backupDirectory}`);
  comparePrograms(
    `Remove one of ${label}`,
    { kitbag: `remove ${name} --yes`, openskills: `remove ${name}`, skills: `remove ${name} -y` },
    (command) => {
      const elapsed = sandbox.runTimed(command);
      sandbox.runTimed(
        command.startsWith("kitbag")
          ? `kitbag add ${backupDirectory}/${name}`
          : `cp -r ${backupDirectory}/${name} ${directory}`,
      );
      return elapsed;
    },
  );
  sandbox.removeDirectory();
}

/** Compares the CLI with other skill managers. */
export function benchmarkPeers(seed: number): void {
  printHeader("Work", "Kitbag", "gh skill", "openskills", "skills", "Fastest peer ÷ Kitbag", "cp -r");
  const sandbox = new Sandbox();
  const source = join(sandbox.path, "source.git");
  const names = writeSkills(join(source, "skills"), DEFAULT_SKILL_COUNT, seed);
  for (const command of [
    "init -q",
    "add -A",
    "-c gc.auto=0 -c user.name=bench -c user.email=bench@localhost commit -qm skills",
    "gc -q",
  ]) {
    sandbox.runTimed(`git -C ${source} ${command}`);
  }
  compareInstalls(source, names[1234] ?? "", DEFAULT_SKILL_COUNT.toLocaleString("en"));
  sandbox.removeDirectory();
  for (const count of [10, DEFAULT_SKILL_COUNT, 10 * DEFAULT_SKILL_COUNT]) compareInstalled(count, seed + count);
}
