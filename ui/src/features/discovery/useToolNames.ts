import { useTools } from "@/shared/tools/queries";

/** Returns a formatter for tool ids. It prefers installed tools, since dozens of tools can share one directory. */
export function useToolNames() {
  const tools = useTools();
  return (ids: string[]) => {
    const matches = tools.filter(({ id }) => ids.includes(id));
    const installed = matches.filter((tool) => tool.present);
    return (installed.length > 0 ? installed : matches.slice(0, 3)).map(({ name }) => name).join(", ");
  };
}
