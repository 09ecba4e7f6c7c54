import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

export const REPOSITORY_ROOT = resolve(import.meta.dirname, "../..");

/** The directory that contains the `kitbag` and `kitbag-desktop` executables. */
export const BINARY_DIRECTORY = resolve(process.env.KITBAG_BIN ?? join(REPOSITORY_ROOT, "target/debug"));

/** A temporary home directory, with an environment that inherits no variable from this process. */
export class Home {
  readonly path = realpathSync(mkdtempSync(join(tmpdir(), "kitbag-test-")));
  readonly env: Record<string, string> = {
    PATH: "/usr/local/bin:/usr/bin:/bin",
    LANG: "C.UTF-8",
    HOME: this.path,
    KITBAG_OFFLINE: "1",
  };

  /** Runs the CLI with `args` and returns its stdout. Rejects on a non-zero exit code. */
  async runCli(...args: string[]): Promise<string> {
    const options = { env: this.env, cwd: this.path, maxBuffer: 2 ** 28 };
    return (await promisify(execFile)(join(BINARY_DIRECTORY, "kitbag"), args, options)).stdout;
  }

  async runJson<Output>(...args: string[]): Promise<Output> {
    return JSON.parse(await this.runCli(...args, "--json"));
  }

  /** Writes `content` to `relativePath` under the home directory and returns the absolute path. */
  writeFile(relativePath: string, content: string): string {
    const path = join(this.path, relativePath);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** Writes a skill named after the last segment of `directory`, and returns the absolute path of `directory`. */
  writeSkill(directory: string, description: string, body: string, fields: Record<string, unknown> = {}): string {
    const frontmatter = Object.entries({ name: directory.split("/").at(-1), description, ...fields });
    const lines = frontmatter.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join("");
    return dirname(this.writeFile(`${directory}/SKILL.md`, `---\n${lines}---\n\n${body}\n`));
  }

  removeDirectory(): void {
    rmSync(this.path, { recursive: true, force: true, maxRetries: 10 });
  }
}
