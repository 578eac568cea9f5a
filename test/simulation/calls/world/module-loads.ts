import { setImmediate as nextTurn } from "node:timers/promises";
import type { Store } from "../../../../src/store/store.js";

/**
 * To record a decision, a process reads the call's stored catalog and then imports Cedar again. That takes real time, in
 * which virtual time must stand still, or a seed would not always give the same history.
 */
export class ModuleLoads {
  private mayBeLoading = false;

  watch(store: Store): Store {
    const documents = store.documents.bind(store);
    store.documents = async (...what) => {
      const found = await documents(...what);
      this.mayBeLoading ||= [...found.values()].some((text) => text.includes("@confirm"));
      return found;
    };
    return store;
  }

  /** An import cannot be observed, so the same ones are made behind it. Twice, in case the first overtakes it. */
  async done(): Promise<void> {
    while (this.mayBeLoading) {
      this.mayBeLoading = false;
      await importCedar();
      await importCedar();
      await nextTurn();
    }
  }
}

function importCedar(): Promise<unknown> {
  return Promise.all([
    import("../../../../src/policy/cedar/rules.js"),
    import("../../../../src/policy/cedar/engine.js"),
  ]);
}
