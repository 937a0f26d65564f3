;; grammar = "tree_sitter_go:language"
;; endings = ["go"]
;; names = ["identifier", "field_identifier", "type_identifier", "package_identifier"]
;; scopes = ["function_declaration", "method_declaration", "func_literal", "block", "if_statement",
;;           "for_statement", "function_type", "method_elem"]
;; sees = "folder"
;; modules = "folders"
;; manifest = "go.mod"
;; package_name = '(?m)^module\s+"?([^\s"]+)'
;; untyped = ["any"]
;; announcements = ["method_elem"]

(comment) @lead
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @method
(type_spec name: (_) @name type: (interface_type)) @interface
[(type_spec name: (_) @name) (type_alias name: (_) @name)] @type
(method_elem name: (_) @name) @method
(field_declaration name: (field_identifier) @name) @field
(const_spec name: (identifier) @name) @constant
(var_spec name: (identifier) @name) @variable
(import_spec name: (package_identifier) @alias path: (_) @from) @import
(import_spec name: (dot) @all path: (_) @from) @import
(import_spec !name path: (_) @from) @import

; Uses
[(selector_expression operand: (_) @object field: (_) @member) (qualified_type package: (_) @object name: (_) @member)]
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @object
  body: (literal_value (keyed_element key: (literal_element (identifier) @field))))
(call_expression function: (_) @callee)
[(pointer_type (_) @same) (generic_type type: (_) @same) (unary_expression operand: (_) @same)
 (composite_literal type: (_) @same) (parenthesized_expression (_) @same) (type_assertion_expression type: (_) @same)]
(package_clause (_) @label)

[(parameter_declaration name: (identifier) @local type: (_) @type) (variadic_parameter_declaration name: (_) @local)]
(var_spec name: (identifier) @local type: (_)? @type value: (expression_list . (_) @value .)?)
(const_spec name: (identifier) @local)
(short_var_declaration left: (expression_list . (identifier) @typed) right: (expression_list . (_) @value))
[(short_var_declaration left: (expression_list (identifier) @local)) (range_clause left: (expression_list (identifier) @local))]
(field_declaration name: (field_identifier) @typed type: (_) @type)
[(function_declaration name: (_) @typed result: (_) @type) (method_declaration name: (_) @typed result: (_) @type)
 (method_elem name: (_) @typed result: (_) @type)]
(parameter_list . (parameter_declaration type: (_) @same))
(type_spec name: (_) @typed type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base))))
(type_spec name: (_) @typed type: (interface_type (type_elem (_) @base)))
(type_alias name: (_) @typed type: (_) @base)
