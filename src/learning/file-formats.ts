export const LOG_FORMATS = ["jsonl", "csv", "xes"] as const;
export type LogFormat = (typeof LOG_FORMATS)[number];

export const EXPORT_FORMATS = ["jsonl", "csv"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];
