import { bodies, each, items, type Syntax } from "./syntax.js";

const EXPORTS = '"^(module[.])?exports$"';
const DEFAULT_EXPORT = '"^(module[.])?exports([.]default|..default..)$"';

const SHARED = `
${items("function_declaration generator_function_declaration class_declaration class")}
${bodies("function_declaration generator_function_declaration function_expression generator_function")}
${bodies("arrow_function method_definition class_static_block")}
${each("function_expression generator_function", (type) => `(${type} name: (_) @name)`)}
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @item
(variable_declarator name: (identifier) @name) @item
(variable_declarator name: (identifier) @name value: (new_expression constructor: (identifier) @value)) @item
(variable_declarator value: (object (pair key: (property_identifier) @name)))
(pair key: (property_identifier) @key) @item
(pair key: (property_identifier) @key value: (identifier) @value) @item
(pair key: (property_identifier) @name value: [(function_expression) (arrow_function)])
(shorthand_property_identifier) @key @value @item
(shorthand_property_identifier_pattern) @name @item
(pair_pattern key: (property_identifier) @key) @item
(pair_pattern value: (identifier) @name)
${each("array_pattern rest_pattern namespace_import import_clause", (type) => `(${type} (identifier) @name)`)}
${each("assignment_pattern for_in_statement", (type) => `(${type} left: (identifier) @name)`)}
${each("arrow_function catch_clause", (type) => `(${type} parameter: (identifier) @name)`)}
(import_specifier alias: (identifier) @name)
(return_statement (object [
  (pair key: (property_identifier) @field) (method_definition name: (property_identifier) @field)
  (shorthand_property_identifier) @field]))
(assignment_expression left: (member_expression object: (this) property: (property_identifier) @field))
(assignment_expression left: (member_expression object: (identifier) @owner property: (_) @key)) @item
(assignment_expression left: (member_expression property: (_) @name) right: [(function_expression) (arrow_function)])
((assignment_expression left: (member_expression
  object: (member_expression object: (identifier) @owner property: (_) @_via) property: (_) @name)) @item
  (#eq? @_via "prototype"))

(export_statement declaration: (_) @surface)
(export_statement value: (_) @surface)
(export_statement value: (identifier) @export)
(export_specifier name: (_) @export @surface !alias)
(export_specifier name: (_) @surface alias: (_) @export)
(namespace_export (identifier) @export)
((assignment_expression left: (member_expression) @_to right: (_) @surface) (#eq? @_to "module.exports"))
((assignment_expression left: (member_expression) @_to
  right: [(identifier) @export (function_expression name: (_) @export)]) (#eq? @_to "module.exports"))
((assignment_expression left: (member_expression object: (_) @_to property: (_) @export) right: (_) @surface)
  (#match? @_to ${EXPORTS}))
((assignment_expression left: (subscript_expression object: (_) @_to index: (string) @export) right: (_) @surface)
  (#match? @_to ${EXPORTS}))
((assignment_expression left: (_) @_to right: [
  (assignment_expression right: (identifier) @export @surface) (new_expression constructor: (identifier) @surface)])
  (#eq? @_to "module.exports"))
((variable_declarator name: (identifier) @surface value: (assignment_expression left: (_) @_to)) (#match? @_to ${EXPORTS}))
((expression_statement (call_expression function: (member_expression object: (identifier) @_on)
  arguments: (arguments . (_) @_to . [(string) @export @surface (object) @surface])))
  (#eq? @_on "Object") (#match? @_to ${EXPORTS}))
((assignment_expression left: (_) @_to right: (identifier) @export) (#match? @_to ${DEFAULT_EXPORT}))
((variable_declarator name: (identifier) @_to value: [
  (identifier) @export @surface (assignment_expression right: (identifier) @export @surface)]) (#eq? @_to "_default"))
((call_expression function: (_) @_call arguments: (arguments . (identifier) . (object (pair key: (_) @export value: [
  (arrow_function body: [(identifier) @surface (parenthesized_expression (identifier) @surface) (member_expression)])
  (function_expression body: (_ (return_statement [(identifier) @surface (member_expression)])))]))))
  (#any-of? @_call "__export" "_export" "__webpack_require__.d"))

${each("import_statement export_statement", (type) => `(${type} source: (string) @import)`)}
((call_expression function: [(identifier) (import)] @_call arguments: (arguments . (string) @import))
  (#any-of? @_call "require" "import"))`;

export const javascript: Syntax = {
  grammar: "javascript",
  query: `${SHARED}
(formal_parameters (identifier) @name)
(field_definition property: [(property_identifier) (private_property_identifier)] @name) @item`,
  isPublic: ({ name, head, owner }, { path }) =>
    owner !== undefined &&
    !name.startsWith("_") &&
    !/\bprivate\s|#[\w$]+$/.test(head) &&
    (owner !== "internal_module" || /\.d\.[cm]?ts$/.test(path)),
  keywords: /\b(?:options|opts)\??\.([a-z][\w$]*)/gi,
};

export const typescript: Syntax = {
  ...javascript,
  grammar: "typescript",
  query: `${SHARED}
${items("abstract_class_declaration interface_declaration type_alias_declaration enum_declaration enum_assignment")}
${items("function_signature method_signature abstract_method_signature property_signature public_field_definition")}
${items("internal_module")}
(enum_body name: (_) @name @item)
(type_parameter name: (_) @name)
${each(
  "required_parameter optional_parameter",
  (type) => `(${type} pattern: (identifier) @name)
    (${type} [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @item`,
)}
(export_statement "=" (identifier) @export @surface)
(import_require_clause source: (string) @import)`,
};
