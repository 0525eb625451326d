export const README = `# wordtally

## API mapping

- Names are exported, and initialsOf is Initials.
- Errors are plain.
- Options are a struct.
- Absent values are nil.
`;

export function mappingWith({ renames = {}, merged = "all", options = "struct", absent = ["null"] }) {
  return {
    names: { rule: "Names are in the language's own letter case.", renames },
    errors: { rule: "An error is just an error.", merged },
    options: { rule: "Options come last.", as: options },
    absent: { rule: "Nothing is nil.", as: absent },
  };
}
