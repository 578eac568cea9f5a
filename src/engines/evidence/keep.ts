import type { Capability } from "../../model/capability.js";
import { keyedDigest } from "../../model/digest.js";
import type { Session } from "../../runtime/session.js";
import { reach } from "../../runtime/state/graph.js";
import type { Step } from "../../runtime/state/step.js";
import { writeMarkOf } from "../../runtime/state/write-marks.js";
import type { EvidenceStore, NewEvidence } from "../../store/evidence.js";
import { encodedInputsOf } from "./find.js";
import { anchorOf, type EvidenceBody, evidenceSourcesOf, resourceDigest, type Subject } from "./sources.js";

type Tag = readonly [tag: string, digest: string];

/** What one completed read means for evidence: older values that it refutes, and values to keep. */
export interface Reading {
  seen: readonly Tag[];
  kept: readonly NewEvidence[];
}

export function readingOf(session: Session, step: Step, secret: string): Reading | undefined {
  const { catalog } = session.world;
  const { watched } = evidenceSourcesOf(catalog);
  const capability = session.capabilityOf(step);
  // The steps of a plan from elsewhere take literals, which say nothing of what a goal's inputs lead to.
  if (capability === undefined || step.track.goalId === undefined || step.verifies !== undefined) return undefined;
  if (!step.outputs.some(({ name }) => watched.has(name))) return undefined;

  const subject = { secret, principal: session.state.principal, inputs: encodedInputsOf(session, step.track) };
  const lineage = [...reach([step], (later) => later.sources.flatMap((source) => source.step ?? []))];
  const seen = tagsOf(session, step, capability, subject);
  const onlyFreshReads = lineage.every(
    (read) => !read.isWrite && read.status === "COMPLETED" && read.completedBy === "call",
  );
  return { seen, kept: onlyFreshReads ? evidenceFrom(session, step, capability, lineage, subject) : [] };
}

function tagsOf(session: Session, step: Step, capability: Capability, subject: Subject): Tag[] {
  const anchor = anchorOf(session.world.catalog, capability, subject, false);
  return step.outputs.map(({ name, ref }) => [
    keyedDigest(subject.secret, JSON.stringify(["fact", name, anchor])),
    keyedDigest(subject.secret, ref === undefined ? "" : session.vault.text(ref)),
  ]);
}

function evidenceFrom(
  session: Session,
  step: Step,
  source: Capability,
  lineage: Step[],
  subject: Subject,
): NewEvidence[] {
  const { catalog } = session.world;
  const reads = lineage.flatMap((read) => {
    const capability = session.capabilityOf(read);
    return capability === undefined ? [] : [{ read, capability }];
  });
  const tags = reads.flatMap(({ read, capability }): Tag[] => [
    ...tagsOf(session, read, capability, subject),
    ...read.resources.map((ref): Tag => [resourceDigest(subject.secret, String(session.vault.get(ref))), ""]),
  ]);
  const personal = reads.some(({ capability }) => capability.readsPrincipal);
  const pins = reads.map(({ capability }) => [capability.id, catalog.digests.capability(capability.id)] as const);

  return step.outputs.flatMap(({ name, ref, untrusted, firstPageOf }) => {
    const maxAgeMs = catalog.facts.get(name)?.maxAgeMs ?? 0;
    // A later run could not tell part of a list from the whole.
    if (maxAgeMs <= 0 || ref === undefined || firstPageOf !== undefined) return [];
    const body: EvidenceBody = { pins, untrusted };
    return {
      fact: name,
      source: source.id,
      anchor: anchorOf(catalog, source, subject, personal),
      body,
      runId: session.state.runId,
      value: session.vault.text(ref),
      observedAt: step.observedAt,
      expiresAt: step.observedAt + maxAgeMs,
      tags: [...new Map(tags)],
      readSince: lineage.reduce((lowest, read) => Math.min(lowest, writeMarkOf(read)), writeMarkOf(step)),
    };
  });
}

export async function keepReading(store: EvidenceStore, tenant: string, { seen, kept }: Reading): Promise<void> {
  await Promise.all(seen.map(([tag, digest]) => store.withdraw(tenant, tag, digest)));
  await Promise.all(kept.map((evidence) => store.put(tenant, evidence)));
}
