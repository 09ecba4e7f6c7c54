import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type App, e2eTest } from "../harness/index.ts";

const getSkillDirectory = (app: App, name: string) => join(app.home.path, ".kitbag/skills", name);

function setDescription(app: App, name: string, description: string): void {
  const file = join(getSkillDirectory(app, name), "SKILL.md");
  writeFileSync(file, readFileSync(file, "utf8").replace(/^description: .*$/m, `description: ${description}`));
}

e2eTest("displays external edits made before and after launch", async (app) => {
  for (const name of ["alpha", "beta"])
    await app.home.runCli("add", app.home.writeSkill(name, "As published.", "Be brief."));
  await app.home.runCli("list");
  setDescription(app, "alpha", "Edited before the launch.");
  await app.openWindow();
  await app.navigateTo("Library");
  await app.getByText("Edited before the launch.").waitFor();

  setDescription(app, "beta", "Edited afterwards.");
  await app.getByText("Edited afterwards.").waitFor();
  await app.getByRole("button").filterByText("Edited 2").waitFor();

  await app.home.runCli("pin", "beta");
  await app.getByRole("button").filterByText("Pinned 1").waitFor();

  renameSync(getSkillDirectory(app, "alpha"), getSkillDirectory(app, "gamma"));
  await app.getByRole("button").filterByText("Yours 1").waitFor();
  setDescription(app, "gamma", "Edited under another name.");
  await app.getByText("Edited under another name.").waitFor();
});
