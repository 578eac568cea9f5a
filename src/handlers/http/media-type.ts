export const JSON_TYPE = /^[^;]*[/+]json\s*(;|$)/i;
export const FORM = /^application\/x-www-form-urlencoded/i;
export const MULTIPART_FORM = /^multipart\/form-data/i;
export const MARKUP = /^[^;]*[/+](xml|html)\s*(;|$)/i;
export const OCTET_STREAM = "application/octet-stream";

const BINARY_FAMILY = /^(image|audio|video|font|model|binary)\//i;
/** Services make up types for their text, such as `application/vnd.github.diff`, so it is the others that are listed. */
const BINARY_APPLICATION =
  /^application\/[^;]*\b(octet-stream|binary|download|pdf|[gb]?zip2?|zstd|xz|tar|compressed|rar|archive|protobuf|grpc|msgpack|cbor|avro|parquet|arrow|sqlite3|wasm|der|msword|ms-(excel|powerpoint)|officedocument|opendocument)\b/i;

export function isBinary(type: string): boolean {
  return (BINARY_FAMILY.test(type) || BINARY_APPLICATION.test(type)) && !JSON_TYPE.test(type) && !MARKUP.test(type);
}

export function charsetOf(type: string | undefined): string | undefined {
  return /;\s*charset\s*=\s*["']?([\w.:-]+)/i.exec(type ?? "")?.[1];
}
