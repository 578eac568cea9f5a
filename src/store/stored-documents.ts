const REMEMBERED = 10_000;

/** The documents and forms that one open store knows to be committed. */
export class StoredDocuments {
  private readonly byTenant = new Map<string, Set<string>>();
  private size = 0;

  has(tenant: string, id: string): boolean {
    return this.byTenant.get(tenant)?.has(id) === true;
  }

  add(tenant: string, id: string): void {
    if (++this.size > REMEMBERED) this.clear();
    this.byTenant.set(tenant, (this.byTenant.get(tenant) ?? new Set<string>()).add(id));
  }

  clear(): void {
    this.byTenant.clear();
    this.size = 0;
  }
}
