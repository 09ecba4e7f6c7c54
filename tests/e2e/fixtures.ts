import { join } from "node:path";
import type { App, Home } from "../harness/index.ts";

/** Writes three skills, two of which conflict on the package manager, and returns their parent directory. */
export function writeTeamSkills(home: Home): string {
  home.writeSkill(
    "team/team-conventions",
    "How this team names, lays out and reviews code. Use when changing any file in the shop.",
    "# Team conventions\n\n## Naming\n\nName a file after the one thing it exports.\n\n## Tooling\n\nUse pnpm for every install. Never run npm.",
  );
  home.writeSkill(
    "team/monorepo-setup",
    "Adds packages and scripts to a JavaScript workspace. Use when a new package is needed.",
    "# Monorepo setup\n\n## Steps\n\nCreate the folder under `packages/`.\n\nAlways add packages with `npm install`.",
  );
  home.writeSkill(
    "team/lighthouse-log",
    "Keeps the lighthouse keeper's daily log. Use when recording weather and passing ships.",
    "# Lighthouse log\n\nRecord the wind, then each passing ship. See [the form](references/form.md).",
    { tags: ["place:coast"] },
  );
  home.writeFile("team/lighthouse-log/references/form.md", "Date, wind, ships sighted.\n");
  return join(home.path, "team");
}

/** Installs the team skills and attaches the two conflicting ones to a new assistant called `name`. */
export async function createConflictingAssistant(home: Home, name: string): Promise<void> {
  await home.runCli("add", writeTeamSkills(home), "--all");
  await home.runCli("assistant", "create", name);
  await home.runCli("attach", name, "team-conventions", "monorepo-setup");
}

/** Returns the skill names in the output of `kitbag prompt` for `assistant`, in order. */
export async function listPromptSkills(home: Home, assistant: string): Promise<string[]> {
  const { append } = await home.runJson<{ append: string }>("prompt", assistant);
  return append.match(/(?<=^## Skill: ).*/gm) ?? [];
}

/** Returns the skill names of the stack that the window displays, in order. */
export function listStackedSkills(app: App): Promise<string[]> {
  return app.evaluate(() =>
    [...document.querySelectorAll("[aria-label^='Reorder ']")].map(
      (handle) => handle.ariaLabel?.slice("Reorder ".length) ?? "",
    ),
  );
}
