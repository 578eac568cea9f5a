/** `fetch` refuses such a URL, with an error that quotes the password. */
export function holdsCredentials({ username, password }: URL): boolean {
  return username !== "" || password !== "";
}
