export function httpUrlOf(text: string): URL | undefined {
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

/** `fetch` refuses such a URL, with an error that quotes the password. */
export function holdsCredentials({ username, password }: URL): boolean {
  return username !== "" || password !== "";
}
