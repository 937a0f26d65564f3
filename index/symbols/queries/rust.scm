;; grammar = "tree_sitter_rust:language"
;; endings = ["rs"]
;; names = ["identifier", "field_identifier", "type_identifier", "shorthand_field_identifier"]
;; scopes = ["function_item", "function_signature_item", "closure_expression", "block", "match_arm", "for_expression"]
;; folder_files = ["mod", "lib", "main"]
;; not_modules = ["crate", "self", "super"]
;; manifest = "Cargo.toml"
;; package_name = '(?m)^name\s*=\s*"([^"]+)'
;; own_object = ["self", "Self"]
;; open_types = true
;; announcements = ["function_signature_item"]

[(line_comment) (block_comment) (attribute_item)] @lead
[(function_item name: (_) @name) (function_signature_item name: (_) @name)] @function
[(struct_item name: (_) @name) (union_item name: (_) @name) (enum_item name: (_) @name) (type_item name: (_) @name)] @type
(trait_item name: (_) @name) @interface
(impl_item type: [(type_identifier) @name (primitive_type) @name (scoped_type_identifier name: (_) @name)
                  (generic_type type: [(type_identifier) @name (scoped_type_identifier name: (_) @name)])
                  (reference_type type: [(type_identifier) @name (generic_type type: (type_identifier) @name)])]) @extension
(mod_item name: (_) @name body: (_)) @module
(macro_definition name: (_) @name) @macro
[(const_item name: (_) @name) (static_item name: (_) @name) (enum_variant name: (_) @name)] @constant
(field_declaration name: (_) @name) @field

(use_declaration argument: [
  (scoped_identifier path: (_) @from name: (_) @name)
  (use_as_clause path: (scoped_identifier path: (_) @from name: (_) @name) alias: (_) @alias)
  (use_wildcard (_) @from) @all]) @import
(scoped_use_list path: (_) @from list: (use_list [
  (identifier) @name
  (scoped_identifier path: (_) @from name: (_) @name)
  (use_as_clause path: [(identifier) @name (scoped_identifier path: (_) @from name: (_) @name)] alias: (_) @alias)])) @import

; Uses
(field_expression value: (_) @object field: (_) @member)
[(scoped_identifier path: (_) @object name: (_) @member) (scoped_type_identifier path: (_) @object name: (_) @member)]
(struct_expression name: (_) @object body: (field_initializer_list (field_initializer field: (_) @member)))
; A macro's arguments are not parsed.
(token_tree ["." "::"] . (identifier) @member)
(call_expression function: (_) @callee)
(generic_type type: (_) @_wrapper type_arguments: (type_arguments . (_) @same) (#match? @_wrapper "(Box|Rc|Arc|Pin|Result|Option)$"))
[(generic_type type: (_) @same) (generic_function function: (_) @same) (reference_type type: (_) @same)
 (reference_expression value: (_) @same) (try_expression (_) @same) (await_expression (_) @same)
 (struct_expression name: (_) @same) (dynamic_type trait: (_) @same) (abstract_type trait: (_) @same)]

(parameter pattern: (identifier) @local type: (_) @type)
(let_declaration pattern: (identifier) @local type: (_)? @type value: (_)? @value)
[(closure_parameters (identifier) @local) (tuple_pattern (identifier) @local) (for_expression pattern: (identifier) @local)
 (tuple_struct_pattern type: (_) (identifier) @local) (type_parameter name: (_) @local)]
[(function_item name: (_) @typed return_type: (_) @type) (field_declaration name: (_) @typed type: (_) @type)]
(type_item name: (_) @typed type: (_) @base)
