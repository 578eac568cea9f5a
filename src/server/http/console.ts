import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { getMimeType } from "hono/utils/mime";

export const CONSOLE_FOLDER = fileURLToPath(new URL("../../../dist/console", import.meta.url));

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; " +
    "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cross-origin-opener-policy": "same-origin",
  vary: "accept-encoding",
};

const PLAIN_PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Rumo</title>
<main>
<h1>Rumo</h1>
<p>The service is running. This build has no console.</p>
<p>The API is described in <a href="openapi.json">openapi.json</a>.</p>
</main>
</html>
`;

interface StaticFile {
  headers: Record<string, string>;
  bytes: Buffer;
  gzipped?: Buffer;
}

/** The console's files. They are listed once, so no request's path ever reaches the file system. */
export class ConsoleFiles {
  private readonly files = new Map<string, StaticFile>();

  constructor(folder: string) {
    this.add("index.html", Buffer.from(PLAIN_PAGE));
    const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
    for (const name of names) {
      const path = join(folder, name);
      if (statSync(path).isFile()) this.add(name.replaceAll(sep, "/"), readFileSync(path));
    }
  }

  respond(path: string, acceptEncoding = ""): Response | undefined {
    const file = this.files.get(path === "/" ? "/index.html" : path);
    if (file === undefined) return undefined;
    if (!/\bgzip\b(?!;\s*q=0(\.0*)?(,|$))/.test(acceptEncoding)) {
      return new Response(file.bytes, { headers: { ...file.headers } });
    }
    file.gzipped ??= gzipSync(file.bytes);
    return new Response(file.gzipped, { headers: { ...file.headers, "content-encoding": "gzip" } });
  }

  private add(name: string, bytes: Buffer): void {
    // The bundler puts a digest in the name of each file under assets/.
    const caching = name.startsWith("assets/") ? "public, max-age=31536000, immutable" : "no-cache";
    const type = getMimeType(name) ?? "application/octet-stream";
    this.files.set(`/${name}`, { bytes, headers: { ...HEADERS, "content-type": type, "cache-control": caching } });
  }
}
