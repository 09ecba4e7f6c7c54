import { expect, test } from "vitest";
import { addMissingScheme } from "./baseUrl";

test.each(["localhost:11434/v1", "127.0.0.1:8080", "[::1]:8080/v1", "gpu-box:1234", "studio.local/v1"])(
  "adds http to the local host %s",
  (input) => expect(addMissingScheme(input)).toBe(`http://${input}`),
);

test("adds https to a public domain", () => {
  expect(addMissingScheme("api.example.com/v1")).toBe("https://api.example.com/v1");
});

test.each(["", "http://example.com", "ftp://example.com", "http:/example.com", "http//example.com", "not a url"])(
  "returns %j unchanged",
  (input) => expect(addMissingScheme(input)).toBe(input),
);
