import { bodies, each, items, type Syntax } from "./syntax.js";

export const go: Syntax = {
  grammar: "go",
  query: `
${items("function_declaration method_declaration type_spec type_alias method_elem")}
${each("const_spec var_spec", (type) => `(${type} (identifier) @name) @item`)}
(field_declaration (field_identifier) @name) @item
${bodies("function_declaration method_declaration func_literal")}
${each(
  "parameter_declaration variadic_parameter_declaration type_parameter_declaration",
  (type) => `(${type} (identifier) @name)`,
)}
${each("short_var_declaration range_clause", (type) => `(${type} left: (expression_list (identifier) @name))`)}
(import_spec path: (_) @import)`,
  isPublic: ({ name }) => /^\p{Lu}/u.test(name),
};

export const rust: Syntax = {
  grammar: "rust",
  query: `
${items("function_item function_signature_item struct_item enum_item union_item trait_item type_item associated_type")}
${items("const_item static_item mod_item field_declaration enum_variant macro_definition")}
${bodies("function_item")}
${each("let_declaration let_condition parameter for_expression", (type) => `(${type} pattern: (identifier) @name)`)}
${each("closure_parameters tuple_pattern slice_pattern ref_pattern mut_pattern", (type) => `(${type} (identifier) @name)`)}
(tuple_struct_pattern "(" (identifier) @name)
(shorthand_field_identifier) @name
((attribute_item (attribute . (identifier) @_mark)) . (macro_definition name: (_) @export) (#eq? @_mark "macro_export"))
((use_declaration (visibility_modifier) @_scope argument: [
  (scoped_identifier name: (_) @export) (use_as_clause alias: (_) @export)
  (scoped_use_list list: (use_list [
    (identifier) @export (scoped_identifier name: (_) @export) (use_as_clause alias: (_) @export)]))])
  (#eq? @_scope "pub"))
(mod_item name: (_) @import !body)
(use_declaration argument: [
  (scoped_identifier) @import (use_wildcard (_) @import) (use_as_clause path: (_) @import)
  (scoped_use_list path: (_) @import list: (use_list [
    (identifier) @member (self) @member (scoped_identifier) @member (use_wildcard (_) @member)
    (use_as_clause path: (_) @member) (scoped_use_list path: (_) @member)]))])`,
  isPublic: ({ head, owner = "" }) => /^pub\s/.test(head) || /^(enum|trait)_/.test(owner),
};

export const java: Syntax = {
  grammar: "java",
  query: `
${items("class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration")}
${items("method_declaration enum_constant annotation_type_element_declaration")}
${each("field_declaration constant_declaration", (type) => `(${type} (variable_declarator name: (_) @name)) @item`)}
(record_declaration parameters: (_ (formal_parameter name: (_) @name) @item))
[(block) (constructor_body)] @body
(object_creation_expression (class_body) @body)
${each(
  "variable_declarator formal_parameter catch_formal_parameter enhanced_for_statement resource instanceof_expression",
  (type) => `(${type} name: (_) @name)`,
)}
(lambda_expression parameters: [(identifier) @name (inferred_parameters (identifier) @name)])
(package_declaration [(identifier) (scoped_identifier)] @namespace)
(import_declaration [(identifier) (scoped_identifier)] @import)`,
  isPublic: ({ head, type, owner = "" }) =>
    /\b(public|protected)\s/.test(head) ||
    /^(enum_constant|formal_parameter)$/.test(type) ||
    (/^(interface|annotation)/.test(owner) && !/\bprivate\s/.test(head)),
};

export const csharp: Syntax = {
  grammar: "c-sharp",
  query: `
${items("class_declaration interface_declaration struct_declaration enum_declaration record_declaration")}
${items("delegate_declaration method_declaration constructor_declaration property_declaration event_declaration")}
${items("enum_member_declaration parameter")}
${each(
  "field_declaration event_field_declaration",
  (type) => `(${type} (variable_declaration (variable_declarator name: (_) @name))) @item`,
)}
[(block) (arrow_expression_clause) (lambda_expression) (global_statement)] @body
(indexer_declaration) @body
${each(
  "variable_declarator local_function_statement catch_declaration declaration_pattern declaration_expression",
  (type) => `(${type} name: (_) @name)`,
)}
(tuple_pattern (identifier) @name)
(foreach_statement left: (identifier) @name)
(implicit_parameter) @name
${each("namespace_declaration file_scoped_namespace_declaration", (type) => `(${type} name: (_) @namespace)`)}
(using_directive [(identifier) (qualified_name)] @import .)`,
  isPublic: ({ head, type, owner }) =>
    !/\bprivate\s/.test(head) &&
    (/\b(public|protected)\s/.test(head) ||
      /^(enum_member_declaration|parameter)$/.test(type) ||
      owner === "interface_declaration"),
};

export const cpp: Syntax = {
  grammar: "cpp",
  query: `
${each(
  "function_definition declaration field_declaration type_definition",
  (type) => `(${type} declarator: (_) @name) @item`,
)}
${each(
  "struct_specifier class_specifier union_specifier enum_specifier",
  (type) => `(${type} name: (_) @name body: (_)) @item`,
)}
${items("enumerator alias_declaration preproc_def preproc_function_def")}
(compound_statement) @body
(namespace_definition !name) @body
${each(
  "parameter_declaration optional_parameter_declaration for_range_loop",
  (type) => `(${type} declarator: (_) @name)`,
)}
${each("preproc_params structured_binding_declarator", (type) => `(${type} (identifier) @name)`)}
(class_specifier body: (_ "{" @close))
((access_specifier) @close (#eq? @close "private"))
((access_specifier) @open (#not-eq? @open "private"))
(preproc_include path: (_) @import)`,
  // Types and macros are seen only through a header, and `A::b` is as public as its class says elsewhere.
  isPublic: ({ head, type, owner }, { path }) =>
    owner !== undefined ||
    (/^(function_definition|declaration)$/.test(type)
      ? !/^[^{]*\bstatic\s|::~?\w+$/.test(head)
      : /\.h\w*$/i.test(path)),
};
