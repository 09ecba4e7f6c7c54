import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { e2eTest, waitUntil } from "../harness/index.ts";

e2eTest("detects new skills in tool directories and adopts them", async (app) => {
  await app.openWindow();
  await app.navigateTo("On this computer");
  await app.getByText("No skills in your tools' folders").waitFor();
  app.home.writeSkill(".claude/skills/standup", "Write a standup note.", "Keep it short.");
  await app.getByRole("button", /standup/).click();
  app.home.writeSkill(".claude/skills/standup", "Write a daily note.", "Keep it short.");
  await app.getByRole("button", /daily note/).waitFor();
  app.home.writeFile(".claude/skills/flat.md", "# Flat\n\nOne file.");
  await app.getByRole("button", /One file/).waitFor();
  await app.getByRole("button", "Adopt into the library").click();
  await app.getByRole("button", "Open in the Library").waitFor();
  await app.saveScreenshot("computer");
  await app.checkAccessibility();

  await app.getByRole("tab", "Claude Code").click();
  await app.getByText("Claude Code loads 1 of 2 skills").waitFor();
  await app.saveScreenshot("computer-tool");
});

e2eTest("applies an assistant to a project, reconciles stack changes and unapplies it", async (app) => {
  const project = join(app.home.path, "shop");
  app.home.writeFile("shop/package.json", JSON.stringify({ dependencies: { react: "19", pg: "8" } }));
  app.home.writeSkill("shop/.claude/skills/code-review", "Our own review.", "Be kind.");
  await app.home.runCli("assistant", "create", "Web", "--persona", "You build sites.");
  await app.home.runCli("add", "code-review", "--to", "Web");
  await app.openWindow();
  await app.navigateTo("Projects");
  await app.getByRole("button", "Add project").click();
  await app.getByRole("textbox", "Folder").fill(project);
  await app.pressKeys("Enter");
  await app.getByRole("listitem", "react-components").getByText("react-components").click();
  await app.getByRole("button", "Add to Web").waitFor();
  await app.getByRole("list", "Suggested skills").waitFor();
  await app.saveScreenshot("project");
  await app.checkAccessibility();

  await app.navigateTo("Web");
  await app.getByRole("button", "Apply to…").click();
  await app.getByRole("combobox", "Where").selectOption("shop");
  await app.getByRole("checkbox", "Claude Code").click();
  await app.getByText(/was not written by Kitbag/).waitFor();
  await app.saveScreenshot("apply-plan");
  await app.checkAccessibility();
  await app.getByRole("checkbox", /beside mine/).click();
  await app.getByRole("list", "Changes").getByText("code-review-kitbag").waitFor();
  await app.getByRole("button", "Apply").click();

  await app.getByRole("listitem", "react-components").getByRole("button", "Add").click();
  const rules = join(project, ".claude/rules/kitbag.md");
  await waitUntil(() => assert.match(readFileSync(rules, "utf8"), /Skill: react-components/));
  await app.saveScreenshot("applied");
  await app.getByRole("button", "Unapply Web from Claude Code in shop").click();
  await app.getByRole("region", "Applied to").waitForNone();
  assert.deepEqual(readdirSync(join(project, ".claude/skills")), ["code-review"]);
  assert.ok(!existsSync(join(project, ".claude/rules")));
});

e2eTest("pauses a target whose files are absent until it is resumed", async (app) => {
  const project = join(app.home.path, "shop");
  const instructions = join(project, "AGENTS.md");
  app.home.writeFile("shop/AGENTS.md", "House rule.\n");
  app.home.writeSkill("shop/.agents/skills/code-review", "Our own review.", "Be kind.");
  await app.home.runCli("assistant", "create", "Web", "--persona", "You build sites.");
  await app.home.runCli("add", "code-review", "--to", "Web");
  await app.home.runCli("apply", "Web", "--tool", "codex", "--project", project, "--beside", "--yes");
  app.home.writeFile("shop/AGENTS.md", "Another branch.\n");
  await app.home.runCli("assistant", "edit", "Web", "--persona", "You build shops.");
  await app.openWindow();
  await app.navigateTo("Web");
  await app.getByText(/Paused, because what Kitbag wrote to AGENTS.md/).waitFor();
  assert.equal(readFileSync(instructions, "utf8"), "Another branch.\n");
  await app.saveScreenshot("applied-paused");
  await app.checkAccessibility();
  await app.getByRole("button", "Resume").click();
  await app.getByRole("button", "Resume").waitForNone();
  assert.match(readFileSync(instructions, "utf8"), /You build shops/);

  await app.getByRole("button", "Unapply Web from Codex in shop").click();
  await app.getByRole("button", "Undo").click();
  await app.getByRole("region", "Applied to").waitFor();
  assert.deepEqual(readdirSync(join(project, ".agents/skills")), ["code-review", "code-review-kitbag"]);
});
