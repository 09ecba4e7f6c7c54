import { LoaderCircle } from "lucide-react";
import styles from "./Progress.module.css";

export function Spinner() {
  return <LoaderCircle className={styles.spinner} />;
}
