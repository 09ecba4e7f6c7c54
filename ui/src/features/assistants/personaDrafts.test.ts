import { beforeEach, expect, test, vi } from "vitest";

/** A mock engine, with which a test injects a save error or a concurrent edit. */
const engine = vi.hoisted(() => ({ persona: "", isDiskFull: false, onSave: () => {} }));

vi.mock("@/shared/assistants/queries", () => ({ setAssistantQueryData: () => {} }));
vi.mock("@/api", () => ({
  callEngine: async (operation: string, request: { persona: string }) => {
    if (operation === "edit_assistant") {
      if (engine.isDiskFull) throw new Error("the disk is full");
      engine.persona = request.persona;
      engine.onSave();
    }
    return { persona: engine.persona };
  },
}));

function reloadModule() {
  vi.resetModules();
  return import("./personaDrafts");
}

beforeEach(() => {
  vi.useFakeTimers();
  vi.clearAllTimers();
  localStorage.clear();
  Object.assign(engine, { persona: "old", isDiskFull: false, onSave: () => {} });
});

test("saves text entered during a save", async () => {
  const { updatePersonaDraft } = await reloadModule();
  engine.onSave = () => {
    engine.onSave = () => {};
    updatePersonaDraft("editor", "one two", "old");
  };
  updatePersonaDraft("editor", "one", "old");
  await vi.runAllTimersAsync();
  expect(engine.persona).toBe("one two");
});

test("restores a draft after a failed save and a reload", async () => {
  engine.isDiskFull = true;
  (await reloadModule()).updatePersonaDraft("editor", "mine", "old");
  await vi.runAllTimersAsync();
  expect(engine.persona).toBe("old");
  engine.isDiskFull = false;
  await (await reloadModule()).savePersona("editor");
  expect(engine.persona).toBe("mine");
});

test("overwrites a concurrent edit only on request", async () => {
  const { updatePersonaDraft, forceSaveDraft } = await reloadModule();
  updatePersonaDraft("editor", "mine", "old");
  engine.persona = "theirs";
  await vi.runAllTimersAsync();
  expect(engine.persona).toBe("theirs");
  await forceSaveDraft("editor", "theirs");
  expect(engine.persona).toBe("mine");
});
