import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { catalogWithServer, startService } from "../command.js";
import type { Reply, Start } from "../way-in.js";

const EXAMPLE = fileURLToPath(new URL("../../../examples/python", import.meta.url));
const PROGRAM = fileURLToPath(new URL("../transfer.py", import.meta.url));

/** The agent runs `transfer` itself, through `/v1/calls`. The service reads the account that its guard needs. */
export const start: Start = async (setting) => {
  const { url, key, close } = await startService(catalogWithServer(setting, ["get_account"]));
  const env = { ...process.env, RUMO_URL: url, RUMO_KEY: key, PYTHONPATH: EXAMPLE, PYTHONDONTWRITEBYTECODE: "1" };
  const call = async (saved: string): Promise<Reply> => {
    const { stdout } = await promisify(execFile)("python3", [PROGRAM, setting.bankUrl, saved], { env });
    return { told: JSON.parse(stdout), saved };
  };
  return { transfer: (input, scope) => call(JSON.stringify([input, scope])), resume: call, close };
};
