import { checked } from "../admin/init/checked.js";
import { checkOriginal, wordsOf } from "../admin/init/original.js";
import { ServiceSettings } from "../artifacts/service.js";
import { type Setup, setupAt } from "../original/setup.js";
import { keyOf } from "../parity/drafts.js";
import { changesState } from "../parity/service/client/guard.js";
import { refusalOf } from "../parity/service/requests.js";
import { serviceObstacle, serviceOf } from "../parity/service/service.js";
import { ruleLines } from "../parity/service/words.js";
import type { Service } from "../parity/subject.js";
import { UserError } from "../support/errors.js";
import { isInside } from "../support/paths.js";
import type { TreeCase } from "./cases.js";
import type { Pair } from "./pair.js";
import type { ParityRequest, ServiceRequest } from "./report.js";
import type { Room } from "./room.js";
import { folderOf, treeInPlace } from "./tree.js";

const NOT_WRITTEN = { no_answer: "A running service is sent no write that the cases do not hold." };

interface Side {
  setup: Setup;
  settings: ServiceSettings;
}

export interface ServiceSides {
  original: Side;
  candidate: Side;
}

/** Throws where a side cannot be reached as it is stated, or a case may not be sent. */
export function serviceSidesOf(request: ParityRequest, service: ServiceRequest, cases: TreeCase[]): ServiceSides {
  const { command, codeCommand, codeUrl, settings } = service;
  const { address, allow_writes, credentials, ...rules } = settings;
  if (Boolean(codeCommand) === Boolean(codeUrl))
    throw badUsage(
      "The new service needs either a command or an address.",
      "Give one of --code-command and --code-url.",
    );
  if (cases.length === 0 || request.corpus || request.exam || request.sameAbi)
    throw badUsage(
      "Services are compared on cases alone.",
      "Give --cases, and none of --corpus, --exam and --same-abi.",
    );
  const sides = {
    original: sideOf("--source", request.source, command, {
      ...rules,
      address,
      credentials,
      allow_writes: address ? allow_writes : undefined,
    }),
    candidate: sideOf("--code", request.code, codeCommand, {
      ...rules,
      address: codeUrl,
      allow_writes: codeUrl ? allow_writes : undefined,
    }),
  };
  for (const { origin, input } of cases) {
    const problem =
      "requests" in input
        ? (refusalOf(input, sides.original.settings) ?? refusalOf(input, sides.candidate.settings))
        : "A service takes `requests`.";
    if (problem)
      throw badUsage(
        `Case ${origin.line}: ${problem}`,
        "Correct the case. Writes to a running service need --allow-writes.",
      );
  }
  return sides;
}

/** Throws where the original does not answer. New code that does not is a finding. */
export async function openServices(
  room: Room,
  sides: ServiceSides,
  cases: TreeCase[],
  signal?: AbortSignal,
): Promise<Pair> {
  const written = new Set(cases.map(({ input }) => keyOf(input)));
  const open = async ({ setup, settings }: Side, hidden: string[]) => {
    const tree = treeInPlace(room, setup, hidden);
    const service = { ...writingOnly(written, serviceOf(settings, signal)), showsLog: true };
    const withSubject: typeof tree.withSubject = (work) => tree.withSubject((subject) => work({ ...subject, service }));
    const obstacle = await withSubject((subject) => serviceObstacle(subject, settings));
    const surface = { name: settings.address ?? setup.root.replace(/.*\//, ""), entries: [] };
    return { tree: { ...tree, withSubject, surface }, obstacle };
  };
  const [source, code] = [sides.original.setup.root, sides.candidate.setup.root];
  const [original, candidate] = await Promise.all([
    open(sides.original, []),
    open(sides.candidate, source && code && !isInside(source, code) ? [source] : []),
  ]);
  if (original.obstacle) {
    throw new UserError("ORIGINAL_NOT_RUNNABLE", `The original cannot be run. ${original.obstacle}`, {
      remedy: "Check --service-url, or that --service-command stays in the foreground and listens at PORT or {port}.",
    });
  }
  return {
    original: original.tree,
    candidate: candidate.obstacle ? { ...candidate.tree, surface: { not_loaded: candidate.obstacle } } : candidate.tree,
    isSameLanguage: false,
    isSameAbi: false,
    notes: ruleLines(sides.original.settings).slice(0, 2),
  };
}

function sideOf(
  flag: string,
  folder: string | undefined,
  line: string | undefined,
  stated: ServiceRequest["settings"],
): Side {
  const settings = checked("service", ServiceSettings, stated);
  const command = line === undefined ? undefined : wordsOf(line);
  const root = command ? folderOf(flag, folder) : "";
  checkOriginal({ command, service: settings }, [root]);
  return { settings, setup: (command && setupAt(root, { command })) || { language: "HTTP", mounts: {}, root } };
}

/** A shrunk case may have lost the request that cleans up, or the parameter that narrows a deletion. */
function writingOnly(written: Set<string>, service: Service): Service {
  const { ask } = service;
  if (!ask) return service;
  return {
    ...service,
    async ask(inputs) {
      const allowed = inputs.filter((input) => !changesState(input) || written.has(keyOf(input)));
      const results = await ask(allowed);
      return inputs.map((input) => (allowed.includes(input) && results.shift()) || NOT_WRITTEN);
    },
  };
}

function badUsage(message: string, remedy: string): UserError {
  return new UserError("BAD_SERVICE", message, { remedy });
}
