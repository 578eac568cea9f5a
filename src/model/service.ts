/** Every string but `id`, `path` and `exportName` is a template, which may read `env`. */
export interface Service {
  id: string;
  url: string;
  headers?: Readonly<Record<string, string>>;
  auth?: ServiceAuth;
}

export type ServiceAuth =
  | { kind: "bearer"; token: string }
  | { kind: "basic"; username: string; password: string }
  | { kind: "oauth2"; tokenUrl: string; clientId: string; clientSecret: string; scope?: string; audience?: string }
  /** The function returns the headers to add. */
  | { kind: "module"; path: string; exportName: string };
