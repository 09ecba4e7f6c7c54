import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type App, e2eTest, waitUntil } from "../harness/index.ts";

const SKILL_FILE = ".kitbag/skills/deploy/SKILL.md";
const UPSTREAM_FILE = "team/deploy/SKILL.md";

const readFile = (app: App, path = SKILL_FILE) => readFileSync(join(app.home.path, path), "utf8");

function replaceText(app: App, path: string, oldText: string, newText: string) {
  app.home.writeFile(path, readFile(app, path).replace(oldText, newText));
}

async function installSkill(app: App) {
  const body = "# Deploy\n\n- Start from main.\n- Run the tests.\n- Tell the team.";
  await app.home.runCli(
    "add",
    app.home.writeSkill("team/deploy", "Deploys the shop. Use when a release is due.", body),
  );
}

async function openEditor(app: App) {
  await app.openWindow();
  await app.navigateTo("Library");
  await app.getByRole("article", "deploy").getByRole("button").click();
  await app.getByRole("button", "Edit").click();
  const editor = app.getByRole("textbox", "Text of SKILL.md");
  await editor.waitForFocus();
  return editor;
}

e2eTest("previews, edits and validates the result of a merge conflict", async (app) => {
  await installSkill(app);
  replaceText(app, SKILL_FILE, "Deploys the shop.", "Deploys our shop to staging.");
  replaceText(app, SKILL_FILE, "from main.\n- Run the tests.", "from develop.\n- Run the smoke tests.");
  replaceText(app, UPSTREAM_FILE, "a release is due", "a hotfix is ready");
  replaceText(app, UPSTREAM_FILE, "the tests.\n- Tell", "all tests twice.\n- Thank");
  const original = readFile(app);
  await app.openWindow();
  await app.navigateTo("Library");
  await app.getByRole("button", "Check for updates").click();
  await app.getByRole("button", "Update all").click();

  const result = app.getByRole("textbox", "Result for SKILL.md");
  await result.filterByText("Thank the team.").waitFor();
  await app.getByRole("radio", "Keep both").nth(0).click();
  await result.filterByText("a hotfix is ready").waitFor();
  await result.click();
  await app.pressKeys("Control+End");
  await result.typeText("- Typed by hand.");
  await app.getByRole("radio", "Take theirs").nth(1).click();
  await result.filterByText("all tests twice").waitFor();
  await app.saveScreenshot("merge-conflict");
  await app.checkAccessibility();
  await app.pressKeys("Escape");
  await result.waitForNone();
  await app.getByRole("button", "Update all").click();
  await result.filterByText("Typed by hand.").waitFor();

  await result.click();
  await app.pressKeys("Control+Home", "Delete");
  await app.getByRole("dialog").getByRole("button", "Update").click();
  await app.getByText(/merged SKILL\.md is invalid/).waitFor();
  await app.saveScreenshot("merge-rejected");
  assert.equal(readFile(app), original);
  await result.click();
  await app.pressKeys("Control+z");
  await app.getByRole("dialog").getByRole("button", "Update").click();
  await app.getByText("Updated deploy").waitFor();
  assert.match(readFile(app), /develop\.\n- Run all tests twice\.\n- Thank the team\.\n- Typed by hand\./);
  assert.equal(readFile(app).match(/^description: .*staging.*hotfix/gm)?.length, 1);
  await app.home.runCli("check", "deploy");
});

e2eTest("merges unsaved text with an update and resolves conflicts before saving", async (app) => {
  await installSkill(app);
  const editor = await openEditor(app);
  await app.pressKeys("Control+End");
  await editor.typeText("- Typed step.");
  replaceText(app, UPSTREAM_FILE, "Tell", "Thank");
  await app.home.runCli("update");
  await editor.filterByText("Thank the team.").waitFor();

  replaceText(app, SKILL_FILE, "team.\n", "team.\n- Outside step.\n");
  await app.getByText(/changed outside/).waitFor();
  await app.saveScreenshot("merge-draft");
  await app.pressKeys("Control+s");
  await app.getByRole("radio", "Keep both").click();
  await app.getByRole("button", "Use this text").click();
  await editor.filterByText("Outside step.").waitFor();
  await app.getByRole("button", "Save").click();
  await waitUntil(() => assert.match(readFile(app), /Thank the team\.\n- Typed step\.\n- Outside step\./));
});

e2eTest("retains a later save when a file deletion is undone", async (app) => {
  await installSkill(app);
  const notesFile = ".kitbag/skills/deploy/notes.md";
  app.home.writeFile(notesFile, "Notes\n");
  const editor = await openEditor(app);
  await app.pressKeys("Control+End");
  await editor.typeText("- Saved step.");
  await app.getByRole("combobox", "File").selectOption("notes.md");
  await app.getByRole("button", "Delete this file").click();
  await app.getByText("Deleted notes.md").waitFor();
  assert.ok(!existsSync(join(app.home.path, notesFile)));
  await app.getByRole("button", "Save").click();
  await app.getByRole("button", "Saved").waitFor();
  await app.getByRole("button", "Undo").click();
  await waitUntil(() => assert.equal(readFile(app, notesFile), "Notes\n"));
  assert.match(readFile(app), /Saved step\./);
});
