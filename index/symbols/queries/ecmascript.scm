; What JavaScript and TypeScript share.
;; grammar = "tree_sitter_javascript:language"
;; endings = []
;; names = ["identifier", "property_identifier", "private_property_identifier", "type_identifier",
;;          "shorthand_property_identifier", "shorthand_property_identifier_pattern"]
;; scopes = ["statement_block", "function_declaration", "function_expression", "arrow_function",
;;           "method_definition", "generator_function", "generator_function_declaration", "for_statement",
;;           "for_in_statement", "catch_clause", "function_signature", "method_signature", "function_type",
;;           "abstract_method_signature", "call_signature", "construct_signature", "constructor_type",
;;           "class_declaration", "abstract_class_declaration", "interface_declaration", "type_alias_declaration"]
;; hoists = true
;; sees = "imports"
;; modules = "paths"
;; folder_files = ["index"]
;; manifest = "package.json"
;; package_name = '"name"\s*:\s*"([^"]+)'
;; own_object = ["this"]
;; base_object = ["super"]
;; not_owners = ["prototype", "module", "exports", "this", "window", "globalThis"]

[(comment) (decorator)] @lead
[(function_declaration name: (_) @name) (generator_function_declaration name: (_) @name)] @function
(class_declaration name: (_) @name) @class
(method_definition name: (_) @name) @method
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(variable_declarator name: (identifier) @name) @variable
(pair key: [(property_identifier) (string)] @name value: [(arrow_function) (function_expression)]) @method
(variable_declarator value: (object (pair key: (property_identifier) @name) @field))
(assignment_expression
  left: (member_expression) @_left
  right: (object (pair
    key: (property_identifier) @name
    value: [(string) (template_string) (number) (true) (false) (regex) (array) (object) (call_expression)
            (new_expression) (binary_expression) (unary_expression)]) @variable)
  (#eq? @_left "module.exports"))
(assignment_expression
  left: (member_expression object: (_) @_module property: (_) @_exports)
  right: [(function_expression name: (_) @name) (class name: (_) @name)]
  (#eq? @_module "module") (#eq? @_exports "exports")) @function
(assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name) @_left
  right: [(arrow_function) (function_expression) (generator_function)
          (assignment_expression right: [(arrow_function) (function_expression) (assignment_expression)])]
  (#not-eq? @_left "module.exports")) @function
(assignment_expression
  left: (member_expression property: (_) @name) @_left
  right: [(arrow_function) (function_expression !name)]
  (#eq? @_left "module.exports")) @function
(assignment_expression left: (member_expression object: (this) property: (_) @name)) @attribute
(program (expression_statement (assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name) @_left
  (#not-eq? @_left "module.exports")) @variable))
(export_statement "default" @name value: [(arrow_function) (function_expression)]) @function
(export_statement "default" @name value: [(class) (object) (call_expression)]) @variable
[(arguments (function_expression name: (_) @name) @function) (return_statement (function_expression name: (_) @name) @function)]
(call_expression
  function: (identifier) @_runner
  arguments: (arguments . (string) @name . [(arrow_function) (function_expression)])
  (#any-of? @_runner "it" "test" "describe")) @test

(import_statement (import_clause (identifier) @alias @default) source: (_) @from) @import
(import_statement (import_clause (namespace_import (identifier) @alias)) source: (_) @from) @import
(import_statement (import_clause (named_imports (import_specifier name: (_) @name alias: (_)? @alias))) source: (_) @from) @import
(export_statement (export_clause (export_specifier name: _ @name alias: _? @alias)) source: (_) @from) @export
(export_statement (export_clause (export_specifier name: _ @name alias: _ @alias)) !source) @export
(export_statement "*" @all source: (_) @from) @export
(export_statement (namespace_export (_) @alias) source: (_) @from) @export
(export_statement "default" @default [(identifier) @name declaration: (_ name: (_) @name) (call_expression arguments: (arguments . (identifier) @name .))]) @export
(variable_declarator
  name: [(identifier) @alias
         (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern key: (_) @name value: (identifier) @alias)])]
  value: [(call_expression function: (_) @_load arguments: (arguments . (string) @from))
          (await_expression (call_expression function: (_) @_load arguments: (arguments . (string) @from)))]
  (#any-of? @_load "require" "import")) @import
(variable_declarator
  name: (identifier) @alias
  value: (member_expression object: (call_expression function: (_) @_load arguments: (arguments . (string) @from)) property: (_) @name)
  (#eq? @_load "require")) @import
(assignment_expression
  left: (member_expression) @_left @default
  right: [(identifier) @name (function_expression name: (_) @name) (class name: (_) @name) (assignment_expression right: (identifier) @name)]
  (#eq? @_left "module.exports")) @export
(assignment_expression
  left: (member_expression property: (_) @name) @_left @default
  right: [(arrow_function) (function_expression !name)]
  (#eq? @_left "module.exports")) @export
(variable_declarator
  name: (identifier) @name
  value: [(assignment_expression left: (_) @_left @default) (assignment_expression right: (assignment_expression left: (_) @_left @default))]
  (#eq? @_left "module.exports")) @export
(assignment_expression
  left: (member_expression) @_left
  right: (object (pair key: (_) @alias value: (identifier) @name))
  (#eq? @_left "module.exports")) @export
(assignment_expression
  left: (member_expression object: (_) @_left property: (_) @alias) right: (identifier) @name
  (#any-of? @_left "exports" "module.exports")) @export
(assignment_expression
  left: (member_expression) @_left
  right: (call_expression function: (_) @_load @all arguments: (arguments . (string) @from))
  (#eq? @_left "module.exports") (#eq? @_load "require")) @export

; Uses
(member_expression object: (_) @object property: (_) @member)
(variable_declarator name: (object_pattern [(shorthand_property_identifier_pattern) @member (pair_pattern key: (_) @member)]) value: (_) @object)
(call_expression function: (_) @_load arguments: (arguments . (string) @loaded) (#any-of? @_load "require" "import"))
[(call_expression function: (_) @callee) (new_expression constructor: (_) @callee)]
[(await_expression (_) @same) (parenthesized_expression (_) @same) (assignment_expression right: (_) @same)]
[(pair key: (_) @key @label) (pair_pattern key: (_) @key @label) (method_definition name: (_) @key @label)]
(shorthand_property_identifier) @key
(object [(shorthand_property_identifier) @entry (pair key: (_) @entry) (method_definition name: (_) @entry)])
[(string) (template_string) (array) (regex)] @literal

(variable_declarator name: (identifier) @local value: (_)? @value)
(assignment_expression left: (member_expression property: (_) @typed) right: (_) @value)
(export_statement "default" @typed value: (_) @value)
(pair key: (_) @typed value: (_) @value)
[(arrow_function parameter: (_) @local) (catch_clause parameter: (identifier) @local) (for_in_statement left: (identifier) @local)]
[(array_pattern (identifier) @local) (rest_pattern (identifier) @local) (assignment_pattern left: (identifier) @local)]
(pair_pattern value: (identifier) @local)
[(object_pattern (shorthand_property_identifier_pattern) @local @key) (object_assignment_pattern left: (_) @local @key)]
