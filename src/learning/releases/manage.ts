import type { Catalog } from "../../model/catalog.js";
import { RumoError } from "../../model/diagnostic.js";
import { digestOf } from "../../model/digest.js";
import { phrasesIn } from "../../planner/explain/phrases.js";
import { compose } from "../../planner/templates/registry.js";
import type { TaskMemory } from "../events/memory.js";
import { plainWords } from "../events/words.js";
import { changeSuggestion, readSuggestion, wrongState } from "../suggestions/review.js";
import { type Artifact, parseArtifact } from "./artifact.js";
import { whyUnfit } from "./fit.js";
import { type Lineage, lineageIdOf, lineagesIn, type Release, type StoredRelease, templateOf } from "./release.js";
import { addVersion, type Cause, releaseIn } from "./transitions.js";
import { reportOn, type TrialReport } from "./trials.js";

export interface ReleaseView extends Release {
  /** Its latest trial. A task has none. */
  trial?: TrialReport;
}

function nameOf(artifact: Artifact, suggestionId: string): string {
  const about = (...subject: string[]): string => `${artifact.kind}-${digestOf(subject).slice(0, 10)}`;
  if (artifact.kind === "trigger") return about(plainWords(artifact.phrase));
  if (artifact.kind === "template") return about(artifact.goal);
  return artifact.kind === "preference" ? about(artifact.goal, artifact.fact) : about(suggestionId);
}

/** `catalog` is asked for only if the artifact takes effect. */
export function checkFit(release: Release, catalog: () => Catalog): void {
  if (release.artifact.kind === "task") return;
  const template = templateOf(release);
  const composed = template && compose(catalog(), template, phrasesIn("en"));
  const ungoverned =
    typeof composed === "string"
      ? `${composed}. Each stage must be passed by someone other than who releases it.`
      : undefined;
  const problem = whyUnfit(catalog(), release.artifact) ?? ungoverned;
  if (problem !== undefined) throw new RumoError("conflict", "ARTIFACT_UNFIT", `It cannot be put in force. ${problem}`);
}

export async function releaseSuggestion(
  memory: TaskMemory,
  suggestionId: string,
  catalog: () => Catalog,
  cause: Cause & { by: string },
): Promise<ReleaseView> {
  const suggestion = await readSuggestion(memory, suggestionId);
  if (suggestion.status !== "APPROVED") throw wrongState(suggestion, "Only an approved suggestion is released.");
  const artifact = parseArtifact(suggestion.artifact);
  const name = nameOf(artifact, suggestionId);
  const draft = { suggestionId, artifact, author: cause.by, reviews: suggestion.reviews };
  let releaseId = "";
  await lineagesIn(memory.store).update(memory.tenant, name, (old) => {
    const lineage = addVersion(old, name, draft, cause);
    releaseId = `${name}.v${lineage.releases.length}`;
    checkFit(releaseIn(lineage, releaseId), catalog);
    return lineage;
  });
  const change = { at: cause.at, by: cause.by, status: "IMPLEMENTED", releaseId } as const;
  await changeSuggestion(memory, suggestionId, (now) => ({
    ...now,
    status: change.status,
    history: [...now.history, change],
  }));
  return readRelease(memory, releaseId);
}

export async function changeRelease(
  memory: TaskMemory,
  releaseId: string,
  change: (lineage: Lineage, release: StoredRelease) => Lineage,
): Promise<ReleaseView> {
  await lineagesIn(memory.store).update(memory.tenant, lineageIdOf(releaseId), (lineage) => {
    const release = releaseIn(lineage, releaseId);
    return lineage && change(lineage, release);
  });
  return readRelease(memory, releaseId);
}

export async function readRelease(memory: TaskMemory, releaseId: string): Promise<ReleaseView> {
  return viewOf(
    memory,
    releaseIn(await lineagesIn(memory.store).get(memory.tenant, lineageIdOf(releaseId)), releaseId),
  );
}

/** Newest first. */
export async function listReleases(memory: TaskMemory): Promise<ReleaseView[]> {
  const releases = (await lineagesIn(memory.store).list(memory.tenant)).flatMap((lineage) => lineage.releases);
  const releasedAt = ({ history }: Release): number => Date.parse(history[0]?.at ?? "");
  releases.sort((a, b) => releasedAt(b) - releasedAt(a) || b.version - a.version);
  return Promise.all(releases.map((release) => viewOf(memory, release)));
}

async function viewOf({ store, tenant }: TaskMemory, stored: StoredRelease): Promise<ReleaseView> {
  const { releaseId, version, suggestionId, artifact, status, percent, author, reviews, history } = stored;
  const release = { releaseId, version, suggestionId, artifact, status, percent, author, reviews, history };
  return artifact.kind === "task" ? release : { ...release, trial: await reportOn(store.tables, tenant, stored) };
}
