;; extends = "ecmascript"
;; grammar = "tree_sitter_typescript:language_typescript"
;; endings = ["ts", "mts", "cts"]
;; untyped = ["Exclude", "Extract", "InstanceType", "Parameters", "Record", "ReturnType"]
; The grammar does not know a type parameter's `in` and `out`.
;; skipped = '(?<=[<,\s])(?:in out|out|in)(?= [A-Z]\w*(?: extends | = |>))|(?<=[<,\s])out(?= [A-Z]\w*,)'
;; announcements = ["function_signature", "method_signature", "abstract_method_signature"]

(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
[(enum_declaration name: (_) @name) (type_alias_declaration name: (_) @name)] @type
(enum_body [(property_identifier) @name @constant (enum_assignment name: (_) @name) @constant])
(internal_module name: (_) @name) @module
(function_signature name: (_) @name) @function
[(method_signature name: (_) @name) (abstract_method_signature name: (_) @name)] @method
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @method
(public_field_definition name: (_) @name) @field
(interface_body (property_signature name: (_) @name) @field)
(type_alias_declaration value: [(object_type (property_signature name: (_) @name) @field)
                                (intersection_type (object_type (property_signature name: (_) @name) @field))])
[(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name)
 (optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name)] @attribute
(import_require_clause (identifier) @alias source: (_) @from) @import

; Uses
[(nested_type_identifier module: (_) @object name: (_) @member) (nested_identifier object: (_) @object property: (_) @member)]
[(type_annotation (_) @same) (non_null_expression (_) @same) (parenthesized_type (_) @same) (as_expression (_) (_) @same)]
(generic_type name: (_) @_wrapper type_arguments: (type_arguments . (_) @same) (#any-of? @_wrapper "Promise" "Readonly" "Partial" "Required" "Omit" "Pick" "NonNullable" "Awaited"))
(generic_type name: (_) @same)
(union_type . (_) @same (literal_type))
(property_signature name: (_) @key @label)
[(method_signature name: (_) @key @label) (index_signature name: (_) @label)]
(array_type) @literal

[(required_parameter pattern: (identifier) @local type: (_)? @type) (optional_parameter pattern: (identifier) @local type: (_)? @type)]
(required_parameter pattern: (object_pattern (shorthand_property_identifier_pattern) @member) type: (_) @object)
(variable_declarator name: (identifier) @local type: (_) @type)
(variable_declarator name: (identifier) @typed value: (arrow_function return_type: (_) @type))
[(type_parameter name: (_) @local constraint: (constraint (_) @type)?) (mapped_type_clause name: (_) @local) (infer_type . (_) @local)]
(public_field_definition name: (_) @typed type: (_)? @type value: (_)? @value)
(property_signature name: (_) @typed type: (_) @type)
[(function_declaration name: (_) @typed return_type: (_) @type) (method_definition name: (_) @typed return_type: (_) @type)
 (function_signature name: (_) @typed return_type: (_) @type) (method_signature name: (_) @typed return_type: (_) @type)]
[(class_declaration name: (_) @typed (class_heritage [(extends_clause value: (_) @base) (implements_clause (_) @base)]))
 (abstract_class_declaration name: (_) @typed (class_heritage [(extends_clause value: (_) @base) (implements_clause (_) @base)]))]
(interface_declaration name: (_) @typed (extends_type_clause type: (_) @base))
(type_alias_declaration name: (_) @typed value: [(type_identifier) @base (generic_type) @base (intersection_type (_) @base)])
