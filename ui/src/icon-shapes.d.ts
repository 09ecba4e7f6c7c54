declare module "virtual:icon-shapes" {
  const shapes: Record<string, string>;
  export default shapes;
}
