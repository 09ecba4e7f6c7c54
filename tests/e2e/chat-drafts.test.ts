import assert from "node:assert/strict";
import { waitUntil } from "../harness/index.ts";
import { isolatedTest } from "../mocks/isolated-test.ts";

isolatedTest(
  import.meta.filename,
  "persists drafts and blocks sending on an invalid setting or skill",
  async (app, model) => {
    await app.home.runCli(
      "assistant",
      "create",
      "Editor",
      "--provider",
      "compatible",
      "--base-url",
      `${model.url}/old`,
    );
    const message = app.getByRole("textbox", "Message");
    const baseUrl = app.getByRole("textbox", "Base URL");
    const openTab = (name: string) => app.getByRole("tab", name).click();
    await app.openWindow();
    await app.navigateTo("Editor");
    await openTab("Chat");
    await message.typeText("An unsent message");
    await openTab("Settings");
    await baseUrl.fill("not a url");
    await openTab("Chat");
    await app.getByRole("button", "Send").click();
    await app.getByRole("alert").filterByText("Correct Base URL").waitFor();
    assert.deepEqual(JSON.parse(await app.home.runCli("chats", "Editor", "--json")), []);
    await app.saveScreenshot("chat-invalid-base-url");

    await app.restartWindow();
    await app.navigateTo("Editor");
    await openTab("Settings");
    await app.getByRole("alert").filterByText("not a URL").waitFor();
    assert.equal(await baseUrl.getProperty("value"), "not a url");
    await app.saveScreenshot("settings-invalid-base-url");
    await baseUrl.fill(`${model.url.replace("http://", "")}/new`);
    await app.getByRole("textbox", "Key, if the server needs one").fill("unsaved-key");
    await app.getByRole("textbox", "Model").fill("typed-model");
    await app.pressKeys("Control+1");
    await app.getByText(/is not saved/).waitFor();
    await app.navigateTo("Editor");
    await openTab("Chat");
    await waitUntil(async () => assert.equal(await message.getProperty("value"), "An unsent message"));
    await message.click();
    await app.pressKeys("Enter");
    await app.getByText("Hello from the mock.").waitFor();
    assert.match(model.readLastRequest(), /\/new\/chat\/completions/);
    assert.match(model.readLastRequest(), /typed-model/);
    assert.equal(await message.getProperty("value"), "");

    await app.home.runCli("assistant", "create", "Builder");
    await app.home.runCli("add", app.home.writeSkill("src/notes", "Takes notes.", "Take notes."), "--to", "Builder");
    app.home.writeSkill(".kitbag/skills/notes", "Takes notes.", "Take notes on !`date`.");
    await app.navigateTo("Builder");
    await openTab("Chat");
    await message.typeText("Blocked until approval");
    await app.pressKeys("Enter");
    await app.getByRole("alert").filterByText("choose Approve").waitFor();
    assert.doesNotMatch(model.readLastRequest(), /Blocked until approval/);
    await waitUntil(async () => assert.equal(await message.getProperty("value"), "Blocked until approval"));
    await app.saveScreenshot("chat-needs-approval");
  },
);
