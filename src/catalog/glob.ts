export function isGlob(pattern: string): boolean {
  return pattern.includes("*") || pattern.includes("?");
}

/** Only `*` (any text) and `?` (one character) are special. No regular expression, so no pattern takes exponential time. */
export function matchesGlob(pattern: string, text: string): boolean {
  let inPattern = 0;
  let inText = 0;
  let star = -1;
  let starEnd = 0;
  while (inText < text.length) {
    const symbol = pattern[inPattern];
    if (symbol === "*") {
      star = inPattern++;
      starEnd = inText;
    } else if (symbol === "?" || symbol === text[inText]) {
      inText += symbol === "?" && (text.codePointAt(inText) ?? 0) > 0xffff ? 2 : 1;
      inPattern++;
    } else if (star >= 0) {
      inPattern = star + 1;
      inText = ++starEnd;
    } else {
      return false;
    }
  }
  while (pattern[inPattern] === "*") inPattern++;
  return inPattern === pattern.length;
}
