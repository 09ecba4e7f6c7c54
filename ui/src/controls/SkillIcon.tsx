import {
  Bot,
  BriefcaseBusiness,
  ChartColumn,
  Clapperboard,
  Code,
  Coins,
  FlaskConical,
  Icon,
  type IconNode,
  ListChecks,
  type LucideIcon,
  Megaphone,
  Microscope,
  Palette,
  PenLine,
  Puzzle,
  Server,
  Shield,
} from "lucide-react";
import type { ReactNode } from "react";
import { joinClasses } from "@/lib/classNames";
import { lazyComponent } from "@/lib/lazyComponent";
import styles from "./SkillIcon.module.css";

const CATEGORY_ICONS = new Map<string, LucideIcon>([
  ["AI & Agents", Bot],
  ["Development", Code],
  ["Frontend & Design", Palette],
  ["Testing & Review", FlaskConical],
  ["DevOps & Infra", Server],
  ["Security", Shield],
  ["Data & Analytics", ChartColumn],
  ["Science & Research", Microscope],
  ["Content & Writing", PenLine],
  ["Media", Clapperboard],
  ["Marketing & Sales", Megaphone],
  ["Finance & Crypto", Coins],
  ["Business & Product", BriefcaseBusiness],
  ["Productivity", ListChecks],
]);

/** Renders the Lucide icon `name` from JSON path data, which avoids bundling 1,800 components. */
const NamedIcon = lazyComponent<{ name: string; fallback: ReactNode }>(async () => {
  const { default: shapes } = await import("virtual:icon-shapes");
  return ({ name, fallback }) => {
    const key = name.replace(/(?<=[a-z])(?=[A-Z\d])/g, "-").toLowerCase();
    if (!Object.hasOwn(shapes, key)) return fallback;
    const shape: IconNode = JSON.parse(shapes[key] ?? "[]");
    return <Icon iconNode={shape.map(([tag, attributes], index) => [tag, { ...attributes, key: `${index}` }])} />;
  };
});

export const preloadIcons = NamedIcon.preload;

type IconSize = "small" | "medium" | "large";

export function Tile({ size = "medium", children }: { size?: IconSize; children: ReactNode }) {
  return <span className={joinClasses(styles.tile, styles[size])}>{children}</span>;
}

/** Renders `icon`, or the icon of `category` if `icon` is unset or unknown. */
export function SkillIcon({
  icon,
  category,
  size,
}: {
  icon?: string | null;
  category?: string | null;
  size?: IconSize;
}) {
  const CategoryIcon = CATEGORY_ICONS.get(category ?? "") ?? Puzzle;
  return <Tile size={size}>{icon ? <NamedIcon name={icon} fallback={<CategoryIcon />} /> : <CategoryIcon />}</Tile>;
}
