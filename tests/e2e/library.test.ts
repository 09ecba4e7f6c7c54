import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type App, e2eTest, waitUntil } from "../harness/index.ts";

const getSkillFilePath = (name: string, path = "SKILL.md") => `.kitbag/skills/${name}/${path}`;
const readSkillFile = (app: App, name: string, path?: string) =>
  readFileSync(join(app.home.path, getSkillFilePath(name, path)), "utf8");
const getSkillRow = (app: App, name: string) => app.getByRole("article", name);
const openSkill = (app: App, name: string) => getSkillRow(app, name).getByRole("button").click();

function editExternally(app: App, name: string, oldText: string, text: string) {
  app.home.writeFile(getSkillFilePath(name), readSkillFile(app, name).replace(oldText, text));
}

e2eTest("creates, edits and fixes a skill without losing unsaved text", async (app) => {
  await app.openWindow();
  await app.navigateTo("Library");
  await app.getByRole("button", "New skill").click();
  await app.getByRole("textbox", "Name").fill("Release Notes");
  await app.getByRole("button", "Create skill").click();
  await app.getByText(/as in release-notes/).waitFor();
  await app.getByText("A skill needs instructions").waitFor();
  await app.saveScreenshot("library-new");
  await app.getByRole("textbox", "Name").fill("release-notes");
  await app.getByRole("textbox", "Description").fill("Use when: a release is due");
  await app.getByRole("textbox", "Instructions").fill("# Notes");
  await app.getByRole("button", "Create skill").click();

  await app.getByRole("button", "Edit").click();
  const editor = app.getByRole("textbox", "Text of SKILL.md");
  await editor.waitForFocus();
  await app.pressKeys(...Array(8).fill("ArrowDown"));
  await editor.typeText("Group by audience.");
  await app.getByRole("region", "Preview").getByText("Group by audience.").waitFor();
  await app.navigateTo("Library");
  await getSkillRow(app, "release-notes").getByText("Unsaved").waitFor();
  await app.restartWindow();
  await app.setTheme("dark");
  await app.navigateTo("Library");
  await openSkill(app, "release-notes");
  await app.getByRole("button", "Edit").click();
  await editor.filterByText("Group by audience.").waitFor();

  editExternally(app, "release-notes", "# Notes", "# Outside");
  await editor.filterByText("# Outside").waitFor();
  await app.saveScreenshot("library-editor-outside");
  await app.getByRole("button", "Save").click();
  await app.getByRole("button", "Saved").waitFor();
  assert.match(readSkillFile(app, "release-notes"), /# Outside\nGroup by audience\./);

  editExternally(app, "release-notes", "name: release-notes", "name: Other");
  await app.getByRole("button", "Use the folder's name").waitFor();
  await app.saveScreenshot("library-editor");
  await app.checkAccessibility();
  await app.getByRole("button", "Use the folder's name").click();
  await app.getByRole("button", "Save").waitFor();
  await app.pressKeys("Control+s");
  await waitUntil(() => assert.match(readSkillFile(app, "release-notes"), /name: release-notes/));

  await app.getByRole("button", "Add a file").click();
  await app.getByRole("textbox", "Path").fill("references/style.md");
  await app.getByRole("button", "Add file").click();
  await app.getByRole("textbox", "Text of references/style.md").typeText("Be brief.");
  await app.getByRole("button", "Save").click();
  await waitUntil(() => assert.equal(readSkillFile(app, "release-notes", "references/style.md"), "Be brief."));
});

e2eTest("displays, merges, approves and reverts updates", async (app) => {
  const publishSkill = (name: string, body: string, fields = {}) =>
    app.home.writeSkill(`team/${name}`, `The team's ${name} steps. Use when it is due.`, body, fields);
  const steps = "Start from the main branch.\n\nRun the tests.\n\nTell the team.";
  for (const name of ["deploy", "review", "retired"]) publishSkill(name, steps);
  await app.home.runCli("add", "./team", "--all");
  editExternally(app, "deploy", "Run the tests.", "Run the smoke tests.");
  publishSkill("deploy", steps.replace("the tests", "all tests twice").replace("Tell", "Thank"));
  publishSkill("review", steps, { "allowed-tools": "Bash(git diff:*)" });
  rmSync(join(app.home.path, "team/retired"), { recursive: true });

  await app.openWindow();
  await app.navigateTo("Library");
  await app.getByRole("button", "Check for updates").click();
  await app.getByRole("navigation").getByText("2 updates").waitFor();
  await getSkillRow(app, "retired").getByText("Gone upstream").waitFor();
  await openSkill(app, "deploy");
  await app.getByRole("tab", "Versions").waitFor();
  await app.saveScreenshot("library");
  await app.checkAccessibility();
  await app.getByRole("button", "See what changed").click();
  await app.getByRole("textbox", "New version").filterByText("all tests twice").waitFor();
  await app.saveScreenshot("library-diff");
  await app.checkAccessibility();
  await app.pressKeys("Escape");

  await app.getByRole("button", "Update all").click();
  await app.getByRole("radio", "Keep mine").click();
  await app.saveScreenshot("library-clash");
  await app.checkAccessibility();
  await app.getByRole("dialog").getByRole("button", "Update").click();
  await app.getByText(/git diff/).waitFor();
  await app.getByRole("button", "Approve and update").click();
  await app.getByText("Updated deploy and review").waitFor();
  assert.match(readSkillFile(app, "deploy"), /smoke tests\.\n\nThank/);

  await app.getByRole("button", "Undo").click();
  await app.getByRole("navigation").getByText("2 updates").waitFor();
  assert.match(readSkillFile(app, "deploy"), /smoke tests\.\n\nTell/);
  editExternally(app, "deploy", "The team's", "Our own");
  await getSkillRow(app, "deploy").filterByText("Our own").waitFor();
});

e2eTest("attaches and removes skills in bulk and restores them from the trash", async (app) => {
  for (let number = 100; number < 400; number++) app.home.writeSkill(`.kitbag/skills/skill-${number}`, "Text", "Text");
  await app.home.runCli("assistant", "create", "Web");
  await app.openWindow();
  await app.navigateTo("Library");
  await getSkillRow(app, "skill-100").waitFor();
  await app.evaluate(() => document.querySelector("[aria-label='Installed skills']")?.parentElement?.scrollTo(0, 1e6));
  await getSkillRow(app, "skill-399").waitFor();
  await app.getByRole("searchbox").fill("skill-12");
  await app.getByText("10 skills").waitFor();
  await app.getByRole("checkbox", "Select all").click();
  await app.getByRole("button", "Attach to").click();
  await app.getByRole("menuitem", "Web").click();
  await waitUntil(async () => assert.match(await app.home.runCli("prompt", "Web"), /skill-129/));
  await app.resizeWindow(960, 600);
  await openSkill(app, "skill-120");
  await app.saveScreenshot("library-small");
  await app.getByRole("button", "Remove").click();
  await app.getByText(/Web used them/).waitFor();
  await app.getByRole("button", "Trash").click();
  await app.getByRole("button", /^Restore skill-/).waitFor();
  await app.saveScreenshot("library-trash");
  await app.getByRole("button", /^Restore skill-/).click();
  await waitUntil(async () => assert.match(await app.home.runCli("prompt", "Web"), /skill-12/));
});

e2eTest("starts with a corrupt database and restores its backup", async (app) => {
  await app.home.runCli("assistant", "create", "Web");
  await app.home.runCli("add", "tdd", "--to", "Web");
  for (const log of ["wal", "shm"]) rmSync(join(app.home.path, `.kitbag/kitbag.db-${log}`), { force: true });
  app.home.writeFile(".kitbag/kitbag.db", "not a database".repeat(100));
  await app.openWindow();
  await app.navigateTo("Library");
  await getSkillRow(app, "tdd").waitFor();
  await app.saveScreenshot("library-damaged");
  await app.getByRole("button", "Restore the backup").click();
  await app.getByRole("navigation").getByText("Web").waitFor();
  await app.getByRole("region", "Damaged database").waitForNone();
});

e2eTest("removes only the selected rows that match the filter, and restores them on Undo", async (app) => {
  for (const name of ["alpha", "beta"]) app.home.writeSkill(`.kitbag/skills/${name}`, "Text", "Text");
  await app.openWindow();
  await app.navigateTo("Library");
  await app.getByRole("checkbox", "Select alpha").click();
  await app.getByRole("searchbox").fill("beta");
  await getSkillRow(app, "alpha").waitForNone();
  await app.getByRole("checkbox", "Select beta").click();
  await app.getByText("1 selected").waitFor();
  await app.getByRole("button", "Remove").click();
  await app.getByText("Moved beta to the trash").waitFor();
  assert.match(readSkillFile(app, "alpha"), /Text/);
  await app.getByRole("button", "Undo").click();
  await getSkillRow(app, "beta").waitFor();
});

e2eTest("approves an external capability and retains later edits on Undo", async (app) => {
  app.home.writeSkill("team/deploy", "Deploys.", "First");
  await app.home.runCli("add", "./team/deploy");
  app.home.writeSkill("team/deploy", "Deploys.", "Second");
  await app.home.runCli("update");
  editExternally(app, "deploy", "Second", "Second !`git status`");
  await app.openWindow();
  await app.navigateTo("Library");
  await openSkill(app, "deploy");
  const notice = app.getByRole("region", "Waiting for your approval");
  await notice.filterByText("git status").waitFor();
  await app.saveScreenshot("library-approval");
  await app.checkAccessibility();
  await notice.getByRole("button", "Approve").click();
  await notice.waitForNone();

  await app.getByRole("tab", "Versions").click();
  await app.getByRole("button", "Restore").click();
  await app.getByText("Restored an earlier version of deploy").waitFor();
  editExternally(app, "deploy", "First", "Edited later");
  await app.getByRole("button", "Undo").click();
  await app.getByText(/Cannot undo/).waitFor();
  assert.match(readSkillFile(app, "deploy"), /Edited later/);
});
