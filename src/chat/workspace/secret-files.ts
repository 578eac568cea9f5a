import { type Dirent, readdirSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { realPlace } from "../../catalog/protected-places.js";
import { Refused } from "../../model/failure.js";
import { foldedNames } from "../../policy/protection.js";

/** Each is matched against the end of a folded path, from the start of a name. */
const SECRET_PATHS = [
  // Variables.
  /\.env(rc)?([._~-][^/]*)?|[^/]+\.env(\.local)?|env\.local|\.flaskenv|\.dev\.vars[^/]*|\.envs\/.+/,
  // Remotes and registries, which hold tokens.
  /\.git\/(.+\/)?(config(\.worktree)?|fetch_head)|\.git(config|-credentials)|\.hg\/hgrc/,
  /\.(npmrc|yarnrc(\.yml)?|pypirc|terraformrc|dockercfg|sentryclirc)|pip\.conf|nuget\.config|auth\.json/,
  /\.m2\/settings[^/]*\.xml|\.gradle\/gradle\.properties|\.bundle\/config/,
  // Keys and passwords.
  /id_(rsa|dsa|ecdsa|ed25519)[^/]*|[^/]*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|ovpn)/,
  /[._]netrc|\.(pgpass|pg_service\.conf|my\.cnf|htpasswd|vault[-_](token|pass\w*)(\.txt)?|s3cfg|boto|\w+_history)/,
  /\.?(secrets?|credentials?)|([^/]*[._-])?(secrets?|credentials?)([._-][^/]*)?\.(json|ya?ml|toml|ini|txt|csv|xml|conf|cfg|properties)/,
  /wp-config\.php|local\.settings\.json|\.?mcp\.json|token\.(json|pickle)|config\/database\.yml/,
  // Clouds.
  /(\.(ssh|gnupg|aws|azure|gcloud|kube|oci|password-store|secrets)|\.config\/(gcloud|gh|rclone|doctl))\/.+/,
  /\.docker\/config\.json|[^/]*kubeconfig(\.ya?ml)?|[^/]*service[-_]?account[^/]*\.json|[^/]*accesskeys\.csv/,
  /[^/]*\.(tfvars|tfstate)(\.json)?|secrets\/([^/.]+|[^/]+\.(json|ya?ml|toml|txt))/,
];
const COPY_ENDING = /(~|\.(bak|backup|old|orig|save))*/;
const SECRET_PATH = new RegExp(`/(${SECRET_PATHS.map(({ source }) => source).join("|")})${COPY_ENDING.source}$`, "s");
/** A template, or the public half of a key. */
const HARMLESS_NAME =
  /[._-](example|sample|template|tmpl|dist|pub)(\.(json|ya?ml|toml|env))?$|^(example|sample|template)\.env$/;
/** With the start of its body, so that code which only names the header does not count. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY( BLOCK)?-----(\s|\\[rn]){1,40}([A-Za-z0-9+/]{40}|[A-Z][\w-]+: )/;

export const NOT_SEARCHED = new Set([".git", "node_modules"]);
const MOST_FOLDERS = 5000;

/** The file was not read, because the person has not allowed that. */
export class SecretFileError extends Refused {
  constructor(readonly path: string) {
    super(`${path} usually holds secrets, and the user has not allowed reading it. Go on without it.`);
  }
}

function isSecretName(place: string): boolean {
  const names = foldedNames(place);
  return SECRET_PATH.test(`/${names.join("/")}`) && !HARMLESS_NAME.test(names.at(-1) ?? "");
}

function entriesOrNone(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The links under `root`, nearest first, each with where it leads. */
function linksUnder(root: string): { link: string; target: string }[] {
  const links: { link: string; target: string }[] = [];
  const folders = [root];
  for (const folder of folders) {
    for (const entry of entriesOrNone(folder)) {
      const place = join(folder, entry.name);
      if (entry.isSymbolicLink()) links.push({ link: place, target: realPlace(place) });
      else if (entry.isDirectory() && !NOT_SEARCHED.has(entry.name) && folders.length < MOST_FOLDERS)
        folders.push(place);
    }
  }
  return links;
}

/** Takes a file's true name, relative to the root, and its text. */
export type SecretTest = (path: string, text: string) => boolean;

/** For the folder as it stands now. A file counts under each of its names: `.env` may be a link to `settings.txt`. */
export function secretTestFor(root: string): SecretTest {
  const links = linksUnder(root);
  // The root's own name counts, since it may be `.aws`. Those above it do not.
  const nameOf = (place: string): string => join(basename(root), place.slice(root.length));
  return (path, text) => {
    const place = join(root, path);
    const aliases = links
      .filter(({ target }) => place === target || place.startsWith(target + sep))
      .map(({ link, target }) => link + place.slice(target.length));
    return [place, ...aliases].map(nameOf).some(isSecretName) || PRIVATE_KEY.test(text);
  };
}
