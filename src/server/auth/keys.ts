import { type ApiKey, keyIdIn, tenantOfKey, verifyKey } from "../../store/api-keys.js";
import type { Store } from "../../store/store.js";

/** How long a key that PostgreSQL vouched for is taken on trust. SQLite is asked every time. */
const REMOTE_TRUST_MS = 500;

export class KeyChecker {
  private readonly store: Store;
  /** A key never changes tenant. */
  private readonly tenants = new Map<string, string>();
  private readonly trusted = new Map<string, ApiKey>();
  private trustedUntil = 0;

  constructor(store: Store) {
    this.store = store;
  }

  async check(keyText: string): Promise<ApiKey | undefined> {
    const askedAt = performance.now();
    if (askedAt >= this.trustedUntil) this.forget();
    const known = this.trusted.get(keyText);
    if (known !== undefined) return known;

    const period = this.trustedUntil;
    const apiKey = await this.lookUp(keyText);
    const mayKeep = this.store.tables.dialect === "postgres" && period === this.trustedUntil;
    if (apiKey !== undefined && mayKeep) this.trusted.set(keyText, apiKey);
    return apiKey;
  }

  /** After a revocation on this node. */
  forget(): void {
    this.trusted.clear();
    this.trustedUntil = performance.now() + REMOTE_TRUST_MS;
  }

  private async lookUp(keyText: string): Promise<ApiKey | undefined> {
    const id = keyIdIn(keyText);
    if (id === undefined) return undefined;
    const tenant = this.tenants.get(id) ?? (await tenantOfKey(this.store, id));
    if (tenant === undefined) return undefined;
    this.tenants.set(id, tenant);
    return verifyKey(this.store, tenant, keyText);
  }
}
