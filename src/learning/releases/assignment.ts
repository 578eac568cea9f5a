import { keyedDigest } from "../../model/digest.js";
import type { Released, Trial } from "../../model/released.js";
import { type Release, type StoredRelease, templateOf } from "./release.js";

/** A task's number never changes, so one that is treated at 5% still is at 25%. */
export function trialOf({ releaseId, round, secret = "", percent }: StoredRelease, task: string): Trial {
  const digest = keyedDigest(secret, task);
  const share = percent / 100;
  return {
    releaseId,
    round,
    task: digest.slice(8),
    treated: Number.parseInt(digest.slice(0, 8), 16) / 2 ** 32 < share,
    share,
  };
}

/** The only way from a release to the planner. */
export function releasedBy(releases: readonly (Release | undefined)[]): Released | undefined {
  const present = releases.flatMap((release) => release ?? []);
  if (present.length === 0) return undefined;
  return {
    templates: present.flatMap((release) => templateOf(release) ?? []),
    prefer: present.flatMap(({ artifact }) => (artifact.kind === "preference" ? artifact.capability : [])),
  };
}
