import { bodies, each, items, type Syntax } from "./syntax.js";

export const python: Syntax = {
  grammar: "python",
  query: `
${items("function_definition class_definition default_parameter typed_default_parameter")}
${bodies("function_definition")}
(lambda) @body
((if_statement condition: (comparison_operator . (identifier) @_left)) @body (#eq? @_left "__name__"))
(parameters (identifier) @name @item)
(typed_parameter . (identifier) @name) @item
(assignment left: (identifier) @name) @item
(assignment left: (pattern_list (identifier) @name @item))
(type_alias_statement . (type (identifier) @name)) @item
((assignment left: (attribute object: (identifier) @_on attribute: (_) @field)) (#any-of? @_on "self" "cls"))
${each(
  "lambda_parameters list_splat_pattern dictionary_splat_pattern pattern_list tuple_pattern as_pattern_target",
  (type) => `(${type} (identifier) @name)`,
)}
${each("for_statement for_in_clause", (type) => `(${type} left: (identifier) @name)`)}
(named_expression name: (_) @name)
(aliased_import alias: (_) @name)
(module (import_from_statement module_name: (relative_import) name: (aliased_import alias: (_) @name) @item))
${each(
  "assignment augmented_assignment",
  (type) => `((${type} left: (identifier) @_to right: (_ (string) @export @surface)) (#eq? @_to "__all__"))`,
)}
(import_statement name: [(dotted_name) @import (aliased_import name: (_) @import)])
(import_from_statement module_name: (_) @import name: [(dotted_name) @member (aliased_import name: (_) @member)])
(import_from_statement module_name: (_) @import (wildcard_import))`,
  isPublic: ({ name, owner }, { hasExportList }) =>
    owner ? !/^(_(?!_\w+__$)|self$|cls$)/.test(name) : !hasExportList && !name.startsWith("_"),
};

export const ruby: Syntax = {
  grammar: "ruby",
  query: `
${items("class module method singleton_method keyword_parameter alias")}
${bodies("method singleton_method")}
(assignment left: (constant) @name) @item
(assignment left: [(identifier) (instance_variable) (class_variable) (global_variable)] @name)
(operator_assignment left: [(identifier) (instance_variable)] @name)
${each("method_parameters block_parameters lambda_parameters left_assignment_list", (type) => `(${type} (identifier) @name)`)}
${each("optional_parameter splat_parameter hash_splat_parameter block_parameter", (type) => `(${type} name: (_) @name)`)}
((call method: (_) @_call arguments: (argument_list (simple_symbol) @name @item)) (#match? @_call "^attr_"))
((body_statement (identifier) @close) (#any-of? @close "private" "protected"))
((body_statement (identifier) @open) (#eq? @open "public"))
((call method: (_) @_call arguments: (argument_list [(simple_symbol) @private (method) @body]))
  (#match? @_call "^(private|protected)"))
((call method: (_) @_call arguments: (argument_list . (string) @import))
  (#any-of? @_call "require" "require_relative" "load"))`,
  isPublic: ({ name }) => !name.startsWith("_"),
};

export const php: Syntax = {
  grammar: "php",
  query: `
${items("class_declaration interface_declaration trait_declaration enum_declaration enum_case")}
${items("function_definition method_declaration simple_parameter variadic_parameter property_promotion_parameter")}
${bodies("function_definition method_declaration")}
[(anonymous_function) (arrow_function)] @body
(property_declaration (property_element name: (_) @name)) @item
(const_declaration (const_element . (name) @name)) @item
(assignment_expression left: (variable_name) @name)
(foreach_statement "as" . [(variable_name) @name (pair (variable_name) @name)])
(namespace_definition name: (_) @namespace)
(namespace_use_declaration (namespace_use_clause . (_) @import))
(namespace_use_declaration (namespace_name) @import body: (_ (namespace_use_clause . (_) @member)))
${each(
  "require_expression require_once_expression include_expression include_once_expression",
  (type) => `(${type} (_) @import)`,
)}`,
  isPublic: ({ head }) => !/\bprivate\s/.test(head),
};

export const shell: Syntax = {
  grammar: "bash",
  query: `
${items("function_definition")}
${bodies("function_definition")}
(variable_assignment name: (variable_name) @name)
(for_statement variable: (_) @name)
(declaration_command (variable_name) @name)
(declaration_command "export" [(variable_name) @export (variable_assignment name: (_) @export)])
((command name: (_) @_call . argument: (_) @import) (#any-of? @_call "source" "." "load"))`,
  isPublic: ({ name }) => !name.startsWith("_"),
};

export const powershell: Syntax = {
  grammar: "powershell",
  query: `
(function_statement (function_name) @name) @item
${each("class_statement enum_statement", (type) => `(${type} . (simple_name) @name) @item`)}
${each("class_method_definition enum_member", (type) => `(${type} (simple_name) @name) @item`)}
${each("script_parameter class_property_definition", (type) => `(${type} (variable) @name) @item`)}
${each("class_method_parameter foreach_statement", (type) => `(${type} (variable) @name)`)}
(left_assignment_expression) @name
(script_block_body) @body
(command (command_invokation_operator) command_name: (_) @import)
((command command_name: (_) @_call command_elements: (_ . (command_argument_sep) . (_) @import))
  (#eq? @_call "Import-Module"))`,
  isPublic: ({ head }) => !/\bhidden\s/i.test(head),
};

export const css: Syntax = {
  grammar: "css",
  query: `
[(class_selector "." (class_name) @name @item) (id_name) @name @item (keyframes_name) @name @item]
((property_name) @name @item (#match? @name "^--"))
(import_statement [(string_value) @import (call_expression (arguments (_) @import))])`,
  isPublic: () => true,
};

export const ini: Syntax = {
  grammar: "ini",
  query: "[(section_name (text) @key @item) (setting_name) @key @item]",
  isPublic: () => true,
};
