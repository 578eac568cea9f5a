import { Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { phrases } from "../text/phrases.js";
import { IconButton } from "../ui/controls.js";
import { useCell } from "./cell.js";
import { switchLanguage, switchTheme, theme } from "./preferences.js";

const t = phrases({
  dark: ["Dark theme", "Tema escuro"],
  light: ["Light theme", "Tema claro"],
  otherLanguage: ["PT: Português", "EN: English"],
  otherCode: ["PT", "EN"],
});

export function Switches(): ReactNode {
  const isDark = useCell(theme) === "dark";
  return (
    <>
      <IconButton label={t.otherLanguage} onClick={switchLanguage}>
        {t.otherCode}
      </IconButton>
      <IconButton label={isDark ? t.light : t.dark} onClick={switchTheme}>
        {isDark ? <Sun /> : <Moon />}
      </IconButton>
    </>
  );
}
