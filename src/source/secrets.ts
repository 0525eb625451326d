const SECRET_PATH = new RegExp(
  `(^|/)(${[
    String.raw`\.env([.-][^/]*)?|[^/]+\.env|\.envrc|\.dev\.vars`,
    "[._]netrc|\\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|vault-token)",
    "id_(rsa|dsa|ecdsa|ed25519)(_sk)?|kubeconfig|credentials",
    String.raw`[^/]+\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate(\.backup)?)`,
    String.raw`\.?(credentials|secrets?|client[-_]secrets?|service[-_]?account)([-_.][^/]*)?\.(json|ya?ml|toml|ini|xml|properties|csv|txt)`,
    String.raw`\.(ssh|aws|gnupg|kube)/.+|\.docker/config\.json`,
  ].join("|")})$`,
  "i",
);
const TEMPLATE = /\.(example|sample|template|dist)(\.\w+)?$/i;

/** Each needs the secret's body, so that code which only names a prefix or a header is not withheld. */
const SECRET_TEXT = new RegExp(
  [
    "-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[^]{0,200}?[A-Za-z0-9+/]{40}",
    String.raw`PuTTY-User-Key-File-\d: ssh-`,
    String.raw`\b(?:AKIA|ASIA)[A-Z2-7]{16}\b`,
    String.raw`\b(?:gh[pousr]|npm)_[A-Za-z0-9]{36}\b`,
    String.raw`\bgithub_pat_\w{82}`,
    String.raw`\bglpat-[\w-]{20}`,
    String.raw`\bxox[abpr]-\d{8,14}-[A-Za-z0-9-]{20}`,
    String.raw`hooks\.slack\.com/services/T\w{8,12}/B\w{8,12}/\w{24}`,
    String.raw`\b[sr]k_live_[A-Za-z0-9]{24}`,
    String.raw`\bsk-(?:ant|proj|svcacct)-[\w-]{40}`,
    String.raw`\bsk-[A-Za-z0-9]{48}\b`,
    String.raw`\bAIza[\w-]{35}(?![\w-])`,
    String.raw`\bpypi-AgE[\w-]{50}`,
    String.raw`\bSG\.[\w-]{22}\.[\w-]{43}`,
    "AccountKey=[A-Za-z0-9+/]{86}==",
  ].join("|"),
  "g",
);
const PLACEHOLDER = /EXAMPLE|[xX]{12}|0{12}/;

export function hasSecretName(path: string): boolean {
  return SECRET_PATH.test(path) && !TEMPLATE.test(path);
}

/** Whether the text holds a private key, or a token of a well-known shape. */
export function holdsSecret(text: string): boolean {
  for (const [match] of text.matchAll(SECRET_TEXT)) if (!PLACEHOLDER.test(match.slice(-40))) return true;
  return false;
}

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]{0,32}-----|$)/g;
const SECRET_VARIABLE = /KEY|TOKEN|SECRET|PASSWORD/i;

/** Without keys and tokens of well-known shapes, passwords in URLs, or the value of a secret in this process's environment. */
export function redacted(text: string): string {
  const own = Object.entries(process.env).flatMap(([name, value = ""]) =>
    SECRET_VARIABLE.test(name) && /^[^\s/]\S{11,}$/.test(value) ? value : [],
  );
  return [
    ...own,
    PRIVATE_KEY,
    new RegExp(`(?:${SECRET_TEXT.source})[\\w-]*`, "g"),
    /(?<=\bhttps?:\/\/)[^\s/@]+(?=@)/g,
  ].reduce<string>((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
}
