import assert from "node:assert/strict";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { e2eTest, waitUntil } from "../harness/index.ts";

e2eTest("retains project form input on Escape and restores its settings on Undo", async (app) => {
  const { home } = app;
  home.writeFile("shop/README.md", "A shop.");
  await home.runCli("project", "edit", "shop", "--stack", "rust", "--keep-both", "true");
  const expected = await home.runJson("project", "trust", "shop", "--yes");
  await app.openWindow();
  await app.navigateTo("Projects");

  await app.getByRole("button", "New skill").click();
  await app.getByRole("textbox", "Name").fill("release");
  await app.getByRole("textbox", "Instructions").fill("Tag the commit.");
  await app.pressKeys("Escape");
  await app.getByRole("button", "New skill").click();
  await app.getByRole("textbox", "Description").fill("Use when releasing.");
  await app.saveScreenshot("project-skill-draft");
  await app.getByRole("button", "Create skill").click();
  await app.getByText(/^Created /).waitFor();
  assert.match(readFileSync(join(home.path, "shop/.claude/skills/release/SKILL.md"), "utf8"), /Tag the commit/);

  await app.getByRole("button", "More for shop").click();
  await app.getByRole("menuitem", "Take off the list").click();
  await app.getByText("No projects yet").waitFor();
  await app.getByRole("button", "Undo").click();
  await app.getByRole("button", "Stop trusting").waitFor();
  assert.deepEqual(await home.runJson("project", "show", "shop"), expected);
});

e2eTest("saves the budget when a shortcut navigates away from Settings", async (app) => {
  await app.home.runCli("assistant", "create", "Web");
  await app.openWindow();
  await app.navigateTo("Settings");
  await app.getByRole("textbox", "Tokens in every prompt").fill("1234");
  await app.pressKeys("Control+1");
  await waitUntil(async () => {
    const view = await app.home.runJson<{ budget: { prompt_tokens: number } }>("assistant", "show", "Web");
    assert.equal(view.budget.prompt_tokens, 1234);
  });
});

e2eTest("reports the result of adding a source", async (app) => {
  const { home } = app;
  home.writeSkill("kit/tides", "Reads a tide table.", "Read it.");
  home.writeFile("empty/notes.txt", "No skills.");
  await app.openWindow();
  await app.getByRole("button", /^Sources/).click();
  await app.getByRole("button", "Add source").click();
  await app.getByRole("textbox", "Name").fill("openai/skills");
  await app.pressKeys("Escape");
  await app.getByRole("button", "Add source").click();
  await app.getByRole("textbox", "Link or path").fill(join(home.path, "empty"));
  await app.pressKeys("Enter");
  await app.getByText(/has no skills, so it was not added/).waitFor();
  await app.getByRole("textbox", "Link or path").fill(join(home.path, "kit"));
  await app.pressKeys("Enter");
  await app.getByText(/It replaces the default source/).waitFor();

  await app.getByRole("button", "Add source").click();
  await app.getByRole("textbox", "Link or path").fill(join(home.path, "kit"));
  await app.getByRole("textbox", "Name").fill("other");
  await app.pressKeys("Enter");
  await app.getByText(/is already a source, named openai\/skills/).waitFor();
  await app.saveScreenshot("sources-duplicate");
});

e2eTest("displays edits after the library directory is replaced", async (app) => {
  const { home } = app;
  home.writeSkill(".kitbag/skills/tides", "The first description.", "Read it.");
  await app.openWindow();
  await app.navigateTo("Library");
  await app.getByText("The first description.").waitFor();
  for (const round of ["second", "third"]) {
    renameSync(join(home.path, ".kitbag/skills"), join(home.path, round));
    home.writeSkill(".kitbag/skills/tides", `The ${round} description.`, "Read it.");
    await app.getByText(`The ${round} description.`).waitFor();
  }
  home.writeSkill(".kitbag/skills/tides", "An edit in place.", "Read it.");
  await app.getByText("An edit in place.").waitFor();
});
