import { accessSync, constants, lstatSync } from "node:fs";
import { Refused } from "../../model/failure.js";
import type { Folder } from "./folder.js";
import { requirePlainFile } from "./text-files.js";

export interface Edit {
  path: string;
  oldText: string;
  newText: string;
}

/** Where a file may be written. Replacing it would get round a read-only mode, so that is checked here. */
export function placeToWrite(folder: Folder, path: string): string {
  const place = folder.locate(path, "write");
  const stats = lstatSync(place, { throwIfNoEntry: false });
  if (stats === undefined) return place;
  requirePlainFile(stats, path);
  accessSync(place, constants.W_OK);
  return place;
}

/** The file's text as the edit would leave it. */
export function editedText(folder: Folder, { path, oldText, newText }: Edit): string {
  placeToWrite(folder, path);
  const text = folder.read(path);
  const at = text.indexOf(oldText);
  if (at < 0) throw new Refused(`oldText is not in ${path}. Read the file again.`);
  if (text.includes(oldText, at + 1)) throw new Refused(`oldText is in ${path} more than once. Give more of it.`);
  return text.slice(0, at) + newText + text.slice(at + oldText.length);
}
