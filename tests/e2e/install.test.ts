import assert from "node:assert/strict";
import { join } from "node:path";
import { e2eTest, type Home, waitUntil } from "../harness/index.ts";
import { listStackedSkills } from "./fixtures.ts";

const listInstalledNames = async (home: Home) =>
  (await home.runJson<{ name: string }[]>("list")).map(({ name }) => name).sort();

e2eTest("approves and renames a skill with an MCP server and a name collision", async (app) => {
  const { home } = app;
  await home.runCli("add", home.writeSkill("mine/tides", "Reads a printed tide table.", "Read the table."));
  const mcpConfig = { command: "tide-server", args: ["--port", "0"] };
  home.writeSkill("harbour/tides", "Asks a server about the tides.", "Ask the server.", { mcpConfig });
  await home.runCli("source", "add", join(home.path, "harbour"), "--name", "harbour");
  await app.openWindow();
  await app.getByRole("searchbox").typeText("tides");
  await app.getByRole("button", "All 2").waitFor();

  const confirmDialogsUntil = async (assertDone: () => Promise<void>, buttonPattern: RegExp) =>
    waitUntil(async () => {
      const button = app.getByRole("dialog").getByRole("button", buttonPattern);
      if ((await button.getAllTexts()).length > 0) await button.click();
      await assertDone();
    });
  await app.getByRole("button", "Install tides").click();
  await confirmDialogsUntil(
    async () => assert.equal((await app.getByText("tide-server --port 0").getAllTexts()).length, 1),
    /^Install$/,
  );
  await app.getByRole("button", "Cancel").click();
  assert.deepEqual(await listInstalledNames(home), ["tides"]);

  await app.getByRole("button", "Install tides").click();
  await confirmDialogsUntil(
    async () => assert.equal((await listInstalledNames(home)).length, 2),
    /^(Approve and install|Install)$/,
  );
  await app.getByRole("article", "tides").filterByText("harbour").getByText("Installed").waitFor();
});

e2eTest("suggests the skills that an attached skill calls, in on-demand mode", async (app) => {
  const { home } = app;
  home.writeSkill("harbour/mooring", "Plans where each boat ties up.", "Plan the berths.", { calls: ["depth-chart"] });
  home.writeSkill("harbour/depth-chart", "Reads depths from a sea chart.", "Read the soundings.");
  await home.runCli("source", "add", join(home.path, "harbour"));
  await home.runCli("assistant", "create", "Harbour");
  await app.openWindow();
  await app.navigateTo("Harbour");
  await app.getByRole("button", "Add skills").click();
  await app.getByRole("searchbox").typeText("mooring");
  await app
    .getByRole("dialog")
    .getByRole("button", /^mooring/)
    .click();
  await app.getByRole("button", "Done").click();
  await app.getByRole("button", "Add that too").click();
  await waitUntil(async () => assert.deepEqual(await listStackedSkills(app), ["mooring", "depth-chart"]));
  assert.equal(await app.getByRole("combobox", "When depth-chart is loaded").getProperty("value"), "on-demand");
});
