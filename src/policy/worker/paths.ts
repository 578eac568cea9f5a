import { posix } from "node:path";

function slashed(path: string): string {
  return path.replaceAll("\\", "/").replace(/^([A-Za-z]:)/, "/$1");
}

export function absolute(folder: string, ...paths: string[]): string {
  return posix.resolve("/", ...[folder, ...paths].map(slashed));
}

/** One spelling for each file: relative to `cwd`, with forward slashes and no `.` or needless `..`. */
export function normalised(file: string, cwd: string): string {
  return posix.relative(cwd, absolute(cwd, file)).normalize("NFC");
}

export function isOutside(file: string, cwd: string): boolean {
  const relative = normalised(file, cwd);
  return relative === "" || relative === ".." || relative.startsWith("../");
}
