const CLASS = /^class (\w+)(?:\(([^)]*)\))?/;
const MEMBER = /\bself\.([a-zA-Z]\w*)|^(?: {4}|\t)(?:def )?([a-zA-Z]\w*)(?:\(self\b| = )/gm;

/**
 * The members that Python's convention makes public: those without an underscore, of a public class or of one that it
 * inherits from. Fields that only a method sets are among them, which no loaded surface shows.
 */
export function publicMembers(texts: string[], isPublic: (name: string) => boolean): Set<string> {
  const classes = texts
    .flatMap((text) => text.split(/^(?=[A-Za-z_@])/m))
    .flatMap((body) => {
      const [, name, bases = ""] = CLASS.exec(body) ?? [];
      return name ? { name, bases: bases.split(/\W+/), body } : [];
    });
  const open = new Set(classes.filter(({ name }) => !name.startsWith("_") && isPublic(name)));
  for (const { bases } of open) for (const other of classes) if (bases.includes(other.name)) open.add(other);
  return new Set(
    [...open].flatMap(({ body }) => [...body.matchAll(MEMBER)].map(([, field, own = ""]) => field ?? own)),
  );
}
