/** Time enough for the browser to have begun saving a file. */
const SAVING_MS = 60_000;

/** A link cannot carry the credential, so the file is fetched first. One that breaks off is not saved. */
export async function download(pieces: AsyncIterable<string>, fileName: string, type: string): Promise<void> {
  // As blobs, which the browser may keep on disk.
  const parts: Blob[] = [];
  for await (const piece of pieces) parts.push(new Blob([piece]));
  const href = URL.createObjectURL(new Blob(parts, { type }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}
