import type { Language } from "../../../src/model/planning.js";
import { Cell } from "./cell.js";
import { recall, remember } from "./storage.js";

type Theme = "light" | "dark";

function firstLanguage(): Language {
  return (recall("localStorage", "language") ?? navigator.language).startsWith("pt") ? "pt-BR" : "en";
}

function firstTheme(): Theme {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  return (recall("localStorage", "theme") ?? system) === "dark" ? "dark" : "light";
}

export const language = new Cell(firstLanguage());
export const theme = new Cell(firstTheme());

function apply(): void {
  document.documentElement.lang = language.get();
  document.documentElement.dataset.theme = theme.get();
}

apply();
language.subscribe(apply);
theme.subscribe(apply);

export function switchLanguage(): void {
  language.set(language.get() === "en" ? "pt-BR" : "en");
  remember("localStorage", "language", language.get());
}

export function switchTheme(): void {
  theme.set(theme.get() === "dark" ? "light" : "dark");
  remember("localStorage", "theme", theme.get());
}
