import assert from "node:assert/strict";
import { e2eTest } from "../harness/index.ts";

e2eTest("reports why semantic search is unavailable offline and prompts for a model directory", async (app) => {
  await app.openWindow();
  await app.navigateTo("Marketplace");
  await app.getByRole("button", "Search by meaning").click();
  await app.getByText("Kitbag is offline, so it did not contact huggingface.co.").waitFor();
  await app.getByRole("button", "Use a folder…").waitFor();
});

e2eTest("enables semantic search and finds a skill that shares no term with the query", async (app) => {
  const modelDirectory = process.env.KITBAG_MODEL_DIR;
  assert.ok(modelDirectory, "KITBAG_MODEL_DIR is not set; `./dev test` downloads the model and sets it");
  app.home.env.KITBAG_MODEL_DIR = modelDirectory;
  await app.home.runCli("source", "disable", "kitbag");
  await app.home.runCli("source", "add", app.home.writeSkill("loaves", "Baking bread with yeast and flour.", "Knead."));
  await app.openWindow();
  await app.navigateTo("Marketplace");
  await app.getByRole("searchbox").fill("homemade sourdough baguette");
  await app.getByText("No skill matches").waitFor();

  await app.getByRole("button", "Search by meaning").click();
  await app.getByText("Baking bread with yeast and flour.").waitFor();

  await app.getByRole("button", "Meaning is on").click();
  await app.getByText(/1 of 1 skill indexed/i).waitFor();
  await app.getByRole("menuitem", "Turn off and delete the model").click();
  await app.getByText("No skill matches").waitFor();
});
