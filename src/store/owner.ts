import { randomBytes } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { sha256 } from "../model/digest.js";

/** One open store, as other processes see it. Its id is `machine:pid:start time:nonce`. */
export interface Owner {
  id: string;
  leaseMs: number;
}

let machine: string | undefined;

/** Equal only where a pid means the same process: one host, one boot, one pid namespace. */
function thisMachine(): string {
  machine ??= sha256(
    JSON.stringify([
      hostname(),
      orEmpty(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8")),
      orEmpty(() => readlinkSync("/proc/self/ns/pid")),
      // Start times are shown relative to a time namespace.
      orEmpty(() => readlinkSync("/proc/self/ns/time")),
    ]),
  ).slice(0, 16);
  return machine;
}

export function newOwner(leaseMs: number): Owner {
  const start = statusOf(process.pid)?.start ?? "";
  return { id: `${thisMachine()}:${process.pid}:${start}:${randomBytes(6).toString("hex")}`, leaseMs };
}

/** True only when that is certain. A process elsewhere, or a frozen one, holds until its lease ends. */
export function hasDied(ownerId: string): boolean {
  const [ownerMachine, pidText, start] = ownerId.split(":");
  const pid = Number(pidText);
  if (ownerMachine !== thisMachine() || !Number.isInteger(pid) || pid <= 0) return false;
  const status = statusOf(pid);
  if (status === undefined) return !exists(pid);
  const pidWasReused = start !== "" && status.start !== start;
  return status.state === "Z" || status.state === "X" || pidWasReused;
}

/** Only there would its death be known before its lease ends. */
export function isOnThisMachine(ownerId: string): boolean {
  return ownerId.startsWith(`${thisMachine()}:`);
}

export function describeOwner(ownerId: string): string {
  const [, pid] = ownerId.split(":");
  return `process ${pid} on ${isOnThisMachine(ownerId) ? "this" : "another"} machine`;
}

function statusOf(pid: number): { state: string; start: string } | undefined {
  // A /proc mounted from another pid namespace describes other processes.
  if (orEmpty(() => readlinkSync("/proc/self")) !== String(process.pid)) return undefined;
  const text = orEmpty(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  // The command's name comes before these fields, and may hold spaces and brackets.
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  const state = fields[0];
  const start = fields[19];
  return state === undefined || start === undefined ? undefined : { state, start };
}

function exists(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}
