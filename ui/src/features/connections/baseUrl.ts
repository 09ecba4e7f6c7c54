/** Matches IP addresses and host names without a public domain, which rarely have a TLS certificate. */
const LOCAL_HOST = /^([^.]+|.+\.(local|localhost|lan|internal)|\d+(\.\d+){3})$/;

/** Adds a scheme to `input` if it starts with a host. Other input is unchanged, for the engine to validate. */
export function addMissingScheme(input: string): string {
  const host = /^(\[[\da-f:]+\]|[\w.-]+)(:\d+)?(\/|$)/i.exec(input)?.[1]?.toLowerCase();
  if (!host || /^https?$/.test(host)) return input;
  return `${LOCAL_HOST.test(host) ? "http" : "https"}://${input}`;
}
