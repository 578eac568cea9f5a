function checkDigit(values: readonly number[], highestWeight: number): number {
  let sum = 0;
  for (const [index, value] of values.toReversed().entries()) sum += value * (2 + (index % (highestWeight - 1)));
  return sum % 11 < 2 ? 0 : 11 - (sum % 11);
}

function checksOut(characters: string, highestWeight: number): boolean {
  const values = [...characters].map((character) => character.charCodeAt(0) - 48);
  return (
    values.at(-2) === checkDigit(values.slice(0, -2), highestWeight) &&
    values.at(-1) === checkDigit(values.slice(0, -1), highestWeight)
  );
}

/** Eleven digits with no punctuation. */
export function isCpf(digits: string): boolean {
  return checksOut(digits, 11);
}

/** Fourteen characters with no punctuation. The first twelve may be capital letters. */
export function isCnpj(characters: string): boolean {
  return checksOut(characters, 9);
}
