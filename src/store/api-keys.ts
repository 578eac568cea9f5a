import { randomBytes, timingSafeEqual } from "node:crypto";
import { RumoError } from "../model/diagnostic.js";
import { sha256 } from "../model/digest.js";
import type { Principal } from "../model/principal.js";
import type { Store } from "./store.js";

const KEYS = "api-key";
/** Says which tenant a key belongs to. It is filed under the empty name, which no tenant can have. */
const DIRECTORY = ["", "api-key-tenant"] as const;
const FORMAT = 1;
const KEY_ID = /^rk_[0-9a-f]{16}$/;
const KEY_TEXT = /^(rk_[0-9a-f]{16})_[0-9a-f]{64}$/;

export interface NewApiKey {
  tenant: string;
  user: string;
  roles: readonly string[];
  agent: boolean;
  delegate: boolean;
  name?: string | undefined;
  /** The administrator who made it over HTTP. */
  createdBy?: string | undefined;
}

/** All that is known of a key but its secret. */
export interface ApiKey extends NewApiKey {
  id: string;
  createdAt: string;
  revokedAt?: string;
}

interface StoredKey {
  format: number;
  /** The secret is 256 random bits, so a slow hash would add nothing. */
  hash: string;
  apiKey: ApiKey;
}

export function keyIdIn(keyText: string): string | undefined {
  return KEY_TEXT.exec(keyText)?.[1];
}

/** The result holds the key's text, which is not stored and cannot be had again. */
export async function createKey(store: Store, wanted: NewApiKey): Promise<ApiKey & { key: string }> {
  const id = `rk_${randomBytes(8).toString("hex")}`;
  const key = `${id}_${randomBytes(32).toString("hex")}`;
  const apiKey: ApiKey = { id, ...wanted, createdAt: new Date().toISOString() };
  await store.putRecord(...DIRECTORY, id, { tenant: wanted.tenant });
  await store.putRecord(wanted.tenant, KEYS, id, { format: FORMAT, hash: sha256(key), apiKey } satisfies StoredKey);
  return { key, ...apiKey };
}

/** Oldest first. */
export async function listKeys(store: Store, tenant: string): Promise<ApiKey[]> {
  const records = await store.listRecords<StoredKey>(tenant, KEYS);
  return records.map(({ body }) => readable(body).apiKey).sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

/** The record stays, so that the journal's `credentialId`s can still be looked up. */
export async function revokeKey(store: Store, tenant: string, id: string): Promise<ApiKey> {
  const stored = await readKey(store, tenant, id);
  if (stored === undefined) throw keyNotFound();
  if (stored.apiKey.revokedAt !== undefined) return stored.apiKey;
  const apiKey = { ...stored.apiKey, revokedAt: new Date().toISOString() };
  await store.putRecord(tenant, KEYS, id, { ...stored, apiKey });
  return apiKey;
}

export function keyNotFound(): RumoError {
  return new RumoError("notFound", "KEY_NOT_FOUND", "There is no key with that id.");
}

export async function tenantOfKey(store: Store, id: string): Promise<string | undefined> {
  if (!KEY_ID.test(id)) return undefined;
  return (await store.getRecord<{ tenant: string }>(...DIRECTORY, id))?.body.tenant;
}

/** Nothing unless this is the whole text of one of the tenant's keys, and it is not revoked. */
export async function verifyKey(store: Store, tenant: string, keyText: string): Promise<ApiKey | undefined> {
  const stored = await readKey(store, tenant, keyIdIn(keyText) ?? "");
  if (stored === undefined || stored.apiKey.revokedAt !== undefined) return undefined;
  return timingSafeEqual(Buffer.from(stored.hash), Buffer.from(sha256(keyText))) ? stored.apiKey : undefined;
}

/** Whether an API key proved this identity, and has been revoked since or can no longer be found. */
export async function hasLostKey(store: Store, { tenant, credentialId = "" }: Principal): Promise<boolean> {
  if (!KEY_ID.test(credentialId)) return false;
  const stored = await readKey(store, tenant, credentialId);
  return stored === undefined || stored.apiKey.revokedAt !== undefined;
}

/** The ids of these people's keys that have been revoked. */
export async function lostKeysAmong(store: Store, people: readonly Principal[]): Promise<ReadonlySet<string>> {
  const isLost = await Promise.all(people.map((person) => hasLostKey(store, person)));
  return new Set(people.flatMap(({ credentialId = "" }, index) => (isLost[index] ? [credentialId] : [])));
}

async function readKey(store: Store, tenant: string, id: string): Promise<StoredKey | undefined> {
  const record = KEY_ID.test(id) ? await store.getRecord<StoredKey>(tenant, KEYS, id) : undefined;
  return record && readable(record.body);
}

function readable(stored: StoredKey): StoredKey {
  if (stored.format === FORMAT) return stored;
  throw new RumoError("unavailable", "KEY_FORMAT", "A key is in a format newer than this Rumo reads. Upgrade Rumo.");
}
