import { RumoError } from "../../model/diagnostic.js";

const INSTALL = "npm install @temporalio/client @temporalio/worker @temporalio/workflow @temporalio/activity";

/** Loads a module that needs Temporal's packages, which are optional peers. */
export async function withSdk<Module>(load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    const isAbsent = error instanceof Error && /Cannot find (package|module) '@temporalio\//.test(error.message);
    if (!isAbsent) throw error;
    const message = `Temporal's packages are not installed. Install them beside Rumo: ${INSTALL}`;
    throw new RumoError("invalid", "TEMPORAL_NOT_INSTALLED", message);
  }
}
