import assert from "node:assert/strict";
import { e2eTest, waitUntil } from "../harness/index.ts";
import { listStackedSkills } from "./fixtures.ts";

e2eTest("renames, duplicates, removes and restores an assistant created from a template", async (app) => {
  await app.openWindow();
  await app.pressKeys("Control+n");
  await app.getByRole("button", /^Editor/).click();
  await waitUntil(async () => assert.ok((await listStackedSkills(app)).includes("writing-assistant")));

  await app.getByRole("tab", "Settings").click();
  await app.getByRole("textbox", "Name").fill("Copy desk");
  await app.pressKeys("Enter");
  await app.getByRole("heading", "Copy desk").waitFor();
  await app.getByRole("button", "Duplicate").click();
  await app.getByRole("heading", "Copy desk 2").waitFor();

  await app.getByRole("tab", "Settings").click();
  await app.getByRole("textbox", "Name").fill("Copy desk");
  await app.pressKeys("Enter");
  await app.getByRole("alert").filterByText("Copy desk").waitFor();

  await app.getByRole("button", "Remove").click();
  await app.getByRole("navigation").getByText("Copy desk 2").waitForNone();
  await app.getByText("Removed Copy desk 2").waitFor();
  await app.pressKeys("Control+z");
  await app.getByRole("heading", "Copy desk 2").waitFor();

  await app.pressKeys("Control+k");
  await app.getByRole("combobox", /^Find/).typeText("go to settings");
  await app.pressKeys("Enter");
  await app.getByRole("combobox", "Appearance").selectOption("Dark");
  await waitUntil(async () =>
    assert.equal(await app.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(23, 23, 22)"),
  );
});
