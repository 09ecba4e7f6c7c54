import { rmSync } from "node:fs";
import { join } from "node:path";
import { type App, e2eTest, type Locator } from "../harness/index.ts";
import { NAMES, seedEdgeCaseData, writeEdgeCaseSkills } from "./edge-case-text.ts";

/** Registers a test that runs at the minimum window size with the data of `seedEdgeCaseData`. */
function registerLayoutTest(name: string, theme: "light" | "dark", runTest: (app: App) => Promise<void>): void {
  e2eTest(`renders ${name} at 960x600 with long and non-Latin text`, async (app) => {
    await seedEdgeCaseData(app.home);
    await app.openWindow();
    await app.resizeWindow(960, 600);
    await app.getByRole("article").waitFor();
    await app.setTheme(theme);
    await runTest(app);
  });
}

async function checkScreen(app: App, name: string, expectedElement: Locator): Promise<void> {
  await expectedElement.waitFor();
  await app.getByText("Loading…").waitForNone();
  await app.saveScreenshot(`layout-${name}`);
  await app.checkLayout();
  await app.checkAccessibility();
}

/** Runs `checkScreen` on an open dialog or menu, then closes it. */
async function checkOverlay(app: App, name: string, expectedElement: Locator): Promise<void> {
  await checkScreen(app, name, expectedElement);
  await app.pressKeys("Escape");
  await app.getByCss("[role=dialog], [role=menu]").waitForNone();
}

registerLayoutTest("the Marketplace and the sources", "light", async (app) => {
  const { home } = app;
  const pane = app.getByRole("complementary");
  await app.getByRole("button", "All sources").click();
  await checkScreen(app, "source-menu", app.getByRole("menu"));
  await app.getByRole("menuitemcheckbox", /^the-platform/).click();
  await checkScreen(app, "cards", app.getByRole("button", "All 5"));
  await app.getByRole("article", NAMES.unbroken).getByRole("button").click();
  await checkScreen(app, "skill", pane.getByCss("table"));
  await pane.getByCss("table").scrollIntoView();
  await checkScreen(app, "skill-instructions", pane.getByCss("table"));
  await pane.getByRole("tab", /^Files/).click();
  await checkScreen(app, "skill-files", pane.getByRole("list", "Files"));
  await pane.getByRole("tab", "Details").click();
  await checkScreen(app, "skill-details", pane.getByText("Licence"));
  await pane.getByRole("tab", "Similar").click();
  await checkScreen(app, "skill-similar", pane);
  await pane.getByRole("button", "See exactly what").click();
  await checkOverlay(app, "abilities", app.getByRole("dialog"));
  await app.getByRole("article", NAMES.hebrew).getByRole("button").click();
  await pane.getByRole("button", /^Add to/).click();
  await checkScreen(app, "skill-added", app.getByRole("button", "Undo"));

  await app.pressKeys("Control+k");
  await checkScreen(app, "palette", app.getByRole("option"));
  await app.getByRole("combobox").typeText("review");
  await checkOverlay(app, "palette-found", app.getByRole("option").filterByText("quarterly"));

  writeEdgeCaseSkills(home, NAMES.project);
  await app.getByRole("button", "Add from link").click();
  await app.getByRole("textbox", "Link or path").fill(join(home.path, NAMES.project));
  await app.pressKeys("Enter");
  await checkScreen(app, "choices", app.getByRole("checkbox", NAMES.unbroken));
  await app.pressKeys("Escape");
  home.writeFile(`${NAMES.project}/${NAMES.unbroken}/notes.md`, "Now it differs from the installed one.");
  await app.getByRole("textbox", "Link or path").typeText(`/${NAMES.unbroken}`);
  await app.pressKeys("Enter");
  await checkScreen(app, "other-name", app.getByText("You have a different skill"));
  await app.pressKeys("Enter");
  await checkScreen(app, "approval", app.getByRole("button", "Approve and install"));
  await app.pressKeys("Escape");
  await app.getByRole("textbox", "Link or path").typeText(NAMES.unbroken);
  await app.pressKeys("Enter");
  await checkOverlay(app, "link-failed", app.getByRole("dialog").getByRole("alert"));

  await app.navigateTo("Sources");
  await app.getByRole("button", /^the-platform/).click();
  await checkScreen(app, "sources", pane);
  await app.navigateTo("Settings");
  await checkScreen(app, "settings", app.getByText("Work offline"));
  await app.getByText("Your data").scrollIntoView();
  await checkScreen(app, "settings-end", app.getByText("Your data"));
});

registerLayoutTest("an assistant's tabs and dialogs", "dark", async (app) => {
  const pane = app.getByRole("complementary");
  await app.home.runCli("apply", NAMES.assistant, "--tool", "claude-code", "--project", NAMES.project, "--yes");
  await app.navigateTo(NAMES.assistant);
  await checkScreen(app, "stack", app.getByRole("region", "Applied to"));
  await app.getByText("In every prompt").scrollIntoView();
  await pane.getByRole("button", /^1 note/).scrollIntoView();
  await checkScreen(app, "stack-end", app.getByText("In every prompt"));
  await pane.getByRole("button", /^Other fixes/).click();
  await checkScreen(app, "fixes", app.getByRole("menu"));
  await app.getByRole("menuitem", "Compare side by side").click();
  await checkOverlay(app, "compare", app.getByRole("dialog").getByText("Never run npm"));
  await pane.getByRole("button", /^Donau/).click();
  await checkOverlay(app, "quoted-line", app.getByRole("dialog").getByCss("mark"));
  await app.getByRole("button", "Add skills").click();
  await checkOverlay(app, "add-skills", app.getByRole("list", "Skills to add").getByRole("button"));
  await app.getByRole("button", "Apply to…").click();
  await app.getByRole("checkbox", "Claude Code").click();
  await checkOverlay(app, "apply", app.getByRole("region", "Plan"));
  await app.getByRole("button", `More for ${NAMES.assistant}`).click();
  await app.getByRole("menuitem", "Export").click();
  await checkOverlay(app, "export", app.getByRole("dialog"));
  for (const tab of ["Persona", "Prompt", "Connections", "Settings", "Chat"]) {
    await app.getByRole("tab", tab).click();
    await checkScreen(app, `assistant-${tab.toLowerCase()}`, app.getByRole("tabpanel"));
  }
  await app.getByRole("tab", /^Skills/).click();
  await pane.getByRole("button", /^Follow/).click();
  await app.getByRole("button", "Undo").waitFor();
  await app.getByRole("tab", "Chat").click();
  await app.getByRole("textbox", "Message").typeText("/");
  await checkScreen(app, "completions", app.getByRole("option"));
  await app.navigateTo(NAMES.arabicAssistant);
  await checkScreen(app, "empty-stack", app.getByText("No skills yet"));
  await app.navigateTo("New assistant");
  await checkOverlay(app, "new-assistant", app.getByText("Software engineer"));
});

registerLayoutTest("the Library and the editor", "light", async (app) => {
  const { home } = app;
  home.writeSkill(`guild/${NAMES.long}`, "Reviews costs.", NAMES.unbroken.repeat(3));
  home.writeSkill(`.kitbag/skills/${NAMES.long}`, "Reviews every cost.", NAMES.japanese.repeat(3));
  await app.navigateTo("Library");
  await app.getByRole("button", "Check for updates").click();
  await checkScreen(app, "library", app.getByRole("button", "Update all"));
  await app.getByRole("checkbox", `Select ${NAMES.long}`).click();
  await app.getByRole("article", NAMES.long).getByRole("button").click();
  await checkScreen(app, "library-skill", app.getByRole("tab", "Versions"));
  await app.getByRole("button", "See what changed").click();
  await checkOverlay(app, "diff", app.getByRole("textbox", "New version"));
  await app.getByRole("button", "Update all").click();
  await checkOverlay(app, "clash", app.getByRole("radio", "Keep mine"));
  await app.getByRole("article", NAMES.unbroken).getByRole("button").click();
  await app.getByRole("complementary", NAMES.unbroken).getByRole("button", "Edit").click();
  await checkScreen(app, "editor", app.getByRole("region", "Preview").getByCss("table"));
  await home.runCli("remove", NAMES.long, NAMES.arabic, "--yes");
  await app.navigateTo("Library");
  await app.getByRole("button", "Trash").click();
  await checkOverlay(app, "trash", app.getByRole("button", /^Restore/));
  await app.getByRole("button", "New skill").click();
  await checkOverlay(app, "new-skill", app.getByRole("dialog"));
});

registerLayoutTest("discovered skills and projects", "dark", async (app) => {
  const { home } = app;
  for (const directory of [".claude/skills", `${NAMES.project}/.claude/skills`]) writeEdgeCaseSkills(home, directory);
  await home.runCli("export", NAMES.assistant, "--out", NAMES.project);
  await home.runCli("assistant", "remove", NAMES.assistant, "--yes");
  await app.navigateTo("On this computer");
  await app.getByRole("combobox", "Project").selectOption(NAMES.project);
  await checkScreen(app, "found", app.getByText("Shadowed"));
  await app.getByRole("list", "Found skills").getByRole("button").filterByText("Shadowed").click();
  await checkScreen(app, "found-skill", app.getByRole("complementary").getByText("Seen by"));
  await app.getByRole("tab", "Claude Code").click();
  await checkScreen(app, "tool", app.getByText(/Claude Code loads/));
  await app.navigateTo("Projects");
  await checkScreen(app, "project", app.getByRole("list", "Suggested skills"));
  await app.getByRole("list", "Suggested skills").scrollIntoView();
  await checkScreen(app, "project-end", app.getByRole("list", "Suggested skills"));
  await app.getByRole("list", "Suggested skills").getByRole("button").click();
  await checkScreen(app, "project-skill", app.getByRole("complementary").getByRole("tab"));
  await app.getByRole("button", "Review and trust").click();
  await checkOverlay(app, "trust", app.getByRole("dialog").getByCss("pre"));
  await app.getByRole("button", "Review and import").click();
  await checkOverlay(app, "import", app.getByRole("dialog").getByCss("ol"));
});

registerLayoutTest("long lists and errors", "light", async (app) => {
  const { home } = app;
  const names = Array.from({ length: 30 }, (_, number) => `knot-${number}`);
  for (const name of names)
    home.writeSkill(`.kitbag/skills/${name}`, "Ties a knot.", "Tie it.", { calls: [`un${name}`] });
  await home.runCli("attach", NAMES.emojiAssistant, ...names);
  for (const name of names.slice(0, 10)) await home.runCli("assistant", "create", name);
  await app.navigateTo(NAMES.emojiAssistant);
  await app.getByRole("button", /^Show more/).scrollIntoView();
  await checkScreen(app, "long-stack", app.getByRole("button", /^Show more/));

  rmSync(join(home.path, "guild"), { recursive: true });
  await app.navigateTo("Sources");
  await app.getByRole("button", `Sync ${NAMES.source}`).click();
  await app.getByRole("button", /^the-platform/).click();
  await checkScreen(app, "sync-failed", app.getByText("The last sync failed"));

  await app.navigateTo("Library");

  await app.getByRole("article", "knot-0").getByRole("button").click();
  await app.getByRole("tab", "Versions").click();
  await checkScreen(app, "no-versions", app.getByText("Each update and edit"));
  await home.runCli("remove", "knot-0", "--yes");
  await checkScreen(app, "skill-gone", app.getByRole("complementary").getByRole("alert"));
  await app.getByRole("searchbox").typeText("zzzz");
  await checkScreen(app, "no-match", app.getByText("No skill matches"));
});
