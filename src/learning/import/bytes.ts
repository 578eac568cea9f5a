import { type FileHandle, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";

const CHUNK_BYTES = 1 << 18;

/** A file's content, unpacked, which can be read any number of times. What is appended meanwhile is left out. */
export interface ByteSource {
  /** Of the file as it is on disk. */
  size: number;
  read(onProgress?: (bytes: number) => void): AsyncIterable<Buffer>;
  close(): Promise<void>;
}

/** A pipe can be read only once. Its copy has no name, so it cannot outlast the process. */
async function copyOf(pipe: AsyncIterable<Buffer>): Promise<FileHandle> {
  const path = join(tmpdir(), `rumo-import-${crypto.randomUUID()}`);
  const copy = await open(path, "wx+", 0o600);
  try {
    await rm(path);
    for await (const chunk of pipe) await copy.appendFile(chunk);
    return copy;
  } catch (error) {
    await copy.close();
    throw error;
  }
}

async function handleOf(file: string): Promise<FileHandle> {
  if (file === "-") return copyOf(process.stdin);
  const handle = await open(file);
  if ((await handle.stat()).isFile()) return handle;
  return copyOf(handle.createReadStream()).finally(() => handle.close());
}

/** Its content, not its name, says whether it is gzipped. */
export async function openBytes(file: string): Promise<ByteSource> {
  const handle = await handleOf(file);
  const { size } = await handle.stat();
  const { buffer: magic } = await handle.read(Buffer.alloc(2), 0, 2, 0);
  const readAt = (position: number): Promise<{ buffer: Buffer; bytesRead: number }> => {
    const length = Math.min(CHUNK_BYTES, size - position);
    const reading = handle.read(Buffer.allocUnsafe(length), 0, length, position);
    // A reader that stops early never asks for it.
    reading.catch(() => undefined);
    return reading;
  };
  /** Each chunk is read while the one before is being worked on. */
  async function* packed(onProgress?: (bytes: number) => void): AsyncGenerator<Buffer> {
    for (let position = 0, next = readAt(0); position < size; ) {
      const { buffer, bytesRead } = await next;
      if (bytesRead === 0) throw new Error("it was cut short while it was being read");
      position += bytesRead;
      if (position < size) next = readAt(position);
      onProgress?.(position);
      yield buffer.subarray(0, bytesRead);
    }
  }
  const unpacked: ByteSource["read"] = (onProgress) =>
    pipeline(
      Readable.from(packed(onProgress), { highWaterMark: 1 }),
      createGunzip({ chunkSize: CHUNK_BYTES }),
      () => {},
    );
  return { size, read: magic[0] === 0x1f && magic[1] === 0x8b ? unpacked : packed, close: () => handle.close() };
}
