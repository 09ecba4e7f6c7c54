/** Renders `text` with its backtick-delimited spans as `code` elements. */
export function InlineCodeText({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
