import { styleText } from "node:util";
import { harmless } from "../../model/harmless.js";

export { harmless, unicodeEscape } from "../../model/harmless.js";

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan" | "magenta";

/**
 * One line for people to read. Style is structure, never characters inside a string, and every string is made
 * harmless when it is rendered. So no view can forget to escape what a tool or a user wrote.
 */
export type Text = string | { style: Style; text: Text } | readonly Text[];

function styled(style: Style): (...text: Text[]) => Text {
  return (...text) => ({ style, text });
}

export const bold = styled("bold");
export const dim = styled("dim");
export const red = styled("red");
export const green = styled("green");
export const yellow = styled("yellow");
export const cyan = styled("cyan");
export const magenta = styled("magenta");

const WIDE = /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\uff01-\uff60]/gu;

export function render(text: Text, colour: boolean): string {
  if (typeof text === "string") return harmless(text);
  if (!("style" in text)) return text.map((part) => render(part, colour)).join("");
  const inner = render(text.text, colour);
  return colour && inner !== "" ? styleText(text.style, inner, { validateStream: false }) : inner;
}

/** In terminal cells. */
export function widthOf(text: Text): number {
  const plain = render(text, false).replace(/\p{M}/gu, "");
  return [...plain].length + (plain.match(WIDE)?.length ?? 0);
}

export function padEnd(text: Text, width: number): Text {
  return [text, " ".repeat(Math.max(0, width - widthOf(text)))];
}

export function padStart(text: Text, width: number): Text {
  return [" ".repeat(Math.max(0, width - widthOf(text))), text];
}

export function joined(parts: readonly Text[], separator: Text = dim(" · ")): Text {
  return parts.filter((part) => part !== "").map((part, index) => (index === 0 ? part : [separator, part]));
}
