import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { type NewRun, startRun } from "../runtime/machine.js";
import type { Command, Input } from "../runtime/protocol.js";
import type { Session } from "../runtime/session.js";
import { answerFindEvidence, answerReplan } from "./answers.js";
import type { CompiledCatalog } from "./compiled-catalog.js";
import type { Memory } from "./conditions.js";
import { driveInMemory } from "./in-memory.js";
import { answerRecall } from "./totals.js";

/** A simulation sits through retries and polls for this long in all. */
const LONGEST_SLEEP_MS = 10_000;

/**
 * Drives the real state machine as far as its first write or question, with no journal. This engine has
 * no way to send a write.
 */
export async function simulateRun(
  run: NewRun,
  compiled: CompiledCatalog,
  memory: Memory | undefined,
): Promise<Session> {
  const session = startRun(run, compiled, { random: Math.random, simulate: true }, Date.now());
  let sleptMs = 0;
  async function waitUntil(at: number): Promise<boolean> {
    const pauseMs = Math.max(0, at - Date.now());
    sleptMs += pauseMs;
    return sleptMs <= LONGEST_SLEEP_MS && sleep(pauseMs, true);
  }
  await driveInMemory(session, (command) => answerWithoutWriting(session, command, compiled, memory), {
    now: Date.now,
    waitUntil,
  });
  return session;
}

/** What a run that holds no lock and sends no write is told. */
export async function answerWithoutWriting(
  session: Session,
  command: Command,
  compiled: CompiledCatalog,
  memory: Memory | undefined,
): Promise<Input | undefined> {
  const { ticket } = command;
  switch (command.type) {
    case "call":
      if (command.call.write) throw new Error(`A simulation reached the write "${command.call.capabilityId}".`);
      return { type: "called", ticket, outcomes: await compiled.invoker.invoke(command.call).outcomes };
    case "replan":
      return answerReplan(session, command, { compiled, memory });
    case "findEvidence":
      return answerFindEvidence(session, command, memory);
    case "recall":
      return answerRecall(command, session.state.principal.tenant, memory?.store);
    case "lock":
      return { type: "locked", ticket, changed: [] };
    case "takeUnits":
      return { type: "unitsTaken", ticket };
    case "giveWay":
      return nextTurn({ type: "gaveWay", ticket });
    case "drop":
      return undefined;
  }
}
