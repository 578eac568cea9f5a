const OPEN_TEST = /^type\(result\) != map \|\| !\("(\w+)" in result\) \|\| result\.\1 == (\w+|"\w+")$/;

/** An `expect` that fails only if the reply has this flag with another value. */
export function unlessFlagFails(name: string, value: string): string {
  return `type(result) != map || !("${name}" in result) || result.${name} == ${value}`;
}

/** Whether a read's `expect` says anything of what was read. A success flag says only that the read itself worked. */
export function judgesTheRecord(expect: string | undefined): boolean {
  return expect !== undefined && !OPEN_TEST.test(expect);
}
