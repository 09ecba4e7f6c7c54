import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Home } from "../harness/home.ts";
import { type App, e2eTest, waitUntil } from "../harness/index.ts";

/**
 * Returns the export of an assistant `Web` from another home, with an `allowed-tools` skill and a skill named
 * `tone`.
 */
async function exportTeammateAssistant(tone = "Be brief."): Promise<string> {
  const author = new Home();
  try {
    await author.runCli(
      "assistant",
      "create",
      "Web",
      "--persona",
      "You build sites.",
      "--base-url",
      "http://127.0.0.1:9",
    );
    const deploy = author.writeSkill("deploy", "Ships it.", "Deploy on Fridays.", {
      "allowed-tools": "Bash(git push)",
    });
    for (const directory of [deploy, author.writeSkill("tone", "Sets the tone.", tone)]) {
      await author.runCli("add", directory, "--to", "Web", "--yes");
    }
    await author.runCli("export", "Web", "--out", ".");
    return readFileSync(join(author.path, "web.kitbag.toml"), "utf8");
  } finally {
    author.removeDirectory();
  }
}

async function openImportReview(app: App, path: string) {
  await app.navigateTo("New assistant");
  await app.getByRole("button", "Import from a file").click();
  await app.getByRole("textbox", "File").fill(path);
  await app.getByRole("button", "Review").click();
}

e2eTest("reviews an assistant, imports it under a new name and exports it", async (app) => {
  const file = await exportTeammateAssistant();
  await app.home.runCli("assistant", "create", "Web");
  await app.home.runCli("add", app.home.writeSkill("tone", "My tone.", "Be thorough."));
  await app.openWindow();

  await openImportReview(app, app.home.writeFile("broken.kitbag.toml", `<<<<<<< HEAD\n${file}`));
  await app.getByText(/line 1 is a merge conflict marker/).waitFor();
  await app.getByRole("button", "Cancel").click();

  await openImportReview(app, app.home.writeFile("team/web.kitbag.toml", file));
  for (const displayedText of [
    /Bash\(git push\)/,
    /127\.0\.0\.1:9/,
    /this one is called Web 2/,
    /Your own tone stays/,
  ]) {
    await app.getByText(displayedText).waitFor();
  }
  await app.saveScreenshot("sharing-import");
  await app.checkAccessibility();
  await app.getByRole("button", "Approve and import").click();
  await app.getByRole("button", "More for Web 2").click();
  assert.match(await app.home.runCli("prompt", "Web 2"), /## Skill: tone-web\n\nBe brief\./);

  await app.getByRole("menuitem", "Export").click();
  await app.getByRole("textbox", "Save in").fill("~/team");
  await app.saveScreenshot("sharing-export");
  await app.checkAccessibility();
  await app.getByRole("button", "Export").click();
  await app.getByText(/team\/web-2\.kitbag\.toml/).waitFor();
  await app.saveScreenshot("sharing-exported");
  await app.getByRole("button", "Done").click();
  assert.match(readFileSync(join(app.home.path, "team/web-2.kitbag.toml"), "utf8"), /You build sites\./);

  await app.navigateTo("Library");
  await app.getByRole("article", "deploy").getByRole("button").click();
  await app.getByRole("button", "More actions").click();
  await app.getByRole("menuitem", "Save as a zip").click();
  await app.getByRole("button", "Save").click();
  await app.getByRole("button", "Done").click();
  assert.ok(existsSync(join(app.home.path, "deploy.zip")));

  await app.navigateTo("Settings");
  await app.getByRole("combobox", "Skills on offer").selectOption("Those of Web 2");
  await app.getByText(/claude mcp add .* kitbag mcp --assistant \w+/).waitFor();
  await app.saveScreenshot("sharing-mcp");
  await app.checkAccessibility();
});

e2eTest("suggests importing, updating and re-exporting a project's assistant", async (app) => {
  app.home.writeFile("site/web.kitbag.toml", await exportTeammateAssistant());
  await app.openWindow();
  await app.navigateTo("Projects");
  await app.getByRole("button", "Add project").click();
  await app.getByRole("textbox", "Folder").fill("~/site");
  await app.pressKeys("Enter");
  await app.getByText("This project shares the assistant Web").waitFor();
  await app.saveScreenshot("sharing-project");
  await app.getByRole("button", "Review and import").click();
  await app.getByRole("button", "Approve and import").click();
  await app.getByRole("button", "More for Web").waitFor();
  await app.navigateTo("Projects");
  await app.getByRole("button", "More for site").waitFor();
  await app.getByText("This project shares the assistant Web").waitForNone();

  app.home.writeFile("site/web.kitbag.toml", await exportTeammateAssistant("Be warm."));
  await app.navigateTo("Library");
  await app.navigateTo("Projects");
  await app.getByRole("button", "Review the changes").click();
  await app.getByRole("dialog").getByRole("button").filterByText("SKILL.md").click();
  await app.getByRole("dialog").getByText("Be warm.").waitFor();
  await app.saveScreenshot("sharing-update");
  await app.checkAccessibility();
  await app.getByRole("button", "Approve and update").click();
  await app.getByRole("button", "More for Web").click();
  assert.match(await app.home.runCli("prompt", "Web"), /## Skill: tone\n\nBe warm\./);

  await app.home.runCli("detach", "Web", "deploy");
  await app.getByRole("menuitem", "Export").click();
  await waitUntil(async () => assert.match(await app.getByRole("textbox", "Save in").getProperty("value"), /site$/));
  await app.getByRole("button", "Export").click();
  await app.getByRole("button", "Done").click();
  await app.home.runCli("assistant", "edit", "Web", "--persona", "You build shops.");
  await app.navigateTo("Projects");
  await app.getByRole("button", "Export again").click();
  await app.getByRole("button", "Export").click();
  await app.getByRole("button", "Done").click();
  await app.getByRole("button", "Export again").waitForNone();
  assert.match(readFileSync(join(app.home.path, "site/web.kitbag.toml"), "utf8"), /You build shops\./);
});
