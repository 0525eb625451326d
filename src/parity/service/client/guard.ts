import type { HttpRequest, ServiceInput } from "../../../artifacts/service.js";

/** These frame a request, or make a proxy send it elsewhere. */
const RESERVED_HEADER =
  /^(host|content-length|transfer-encoding|accept-encoding|connection|upgrade|expect|te|trailer|forwarded|proxy-.*|x-(forwarded|original|rewrite|envoy)-.*|x-host)$/;
const OTHER_METHOD = /^x-(http-)?method(-override)?$/;
const DOT_SEGMENT = /[/\\][\s\0]*\.\.[\s\0.]*([/\\;?#]|$)/;

/** What may be asked of a service that is not ours to restart. */
export interface Bounds {
  /** Without a last slash. */
  prefix: string;
  allowsWrites: boolean;
  /** In lower case. */
  credentialHeader?: string;
}

export function changesState({ requests }: ServiceInput): boolean {
  return requests.some(isWrite);
}

/** Why a request may not be sent. Its references must be filled in. */
export function requestProblem(request: HttpRequest, bounds?: Bounds): string | undefined {
  const { path, headers = {} } = request;
  if (!/^\/(?![/\\])/.test(path)) return "A path starts with one slash, and names no host.";
  const names = headerNames(request);
  const reserved = names.find((name) => RESERVED_HEADER.test(name));
  if (reserved) return `The header ${reserved} cannot be set.`;
  if (Object.values(headers).some((value) => /[^\t -~]/.test(value))) return "A header's value is printable ASCII.";
  if (!bounds) return undefined;
  const { prefix, allowsWrites, credentialHeader } = bounds;
  const [route = ""] = path.split("?");
  if (!`${route}/`.startsWith(`${prefix}/`) || DOT_SEGMENT.test(decoded(route)))
    return `Only paths under ${prefix}/ can be reached, and none with "..".`;
  // A range could fetch an echo of the credentials in pieces.
  const taken = credentialHeader && names.find((name) => [credentialHeader, "range"].includes(name));
  if (taken) return `The header ${taken} cannot be set, since the controller sends credentials.`;
  if (isWrite(request) && !allowsWrites)
    return "The user has not allowed requests that change this service's state. Use GET, HEAD or OPTIONS, without a body.";
  return undefined;
}

function isWrite(request: HttpRequest): boolean {
  const { method = "GET", path, body, json } = request;
  const isOverridden =
    headerNames(request).some((name) => OTHER_METHOD.test(name)) || /[?&;]_method\b/i.test(decoded(path));
  return !["GET", "HEAD", "OPTIONS"].includes(method) || isOverridden || body !== undefined || json !== undefined;
}

/** Many servers read an underscore as a hyphen. */
function headerNames({ headers = {} }: HttpRequest): string[] {
  return Object.keys(headers).map((name) => name.toLowerCase().replaceAll("_", "-"));
}

/** As often as any chain of servers might decode it. */
function decoded(text: string): string {
  const once = text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return once === text ? text : decoded(once);
}
