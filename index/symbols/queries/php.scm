;; grammar = "tree_sitter_php:language_php"
;; endings = ["php", "phtml"]
;; names = ["name"]
;; scopes = ["function_definition", "method_declaration", "anonymous_function", "arrow_function"]
;; hoists = true
;; own_object = ["this", "self", "static"]
;; base_object = ["parent"]
;; namespace = '(?m)^(?:<\?php\s+)?namespace\s+([\w\\]+)'

(comment) @lead
[(class_declaration name: (_) @name) (trait_declaration name: (_) @name) (enum_declaration name: (_) @name)] @class
(interface_declaration name: (_) @name) @interface
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @method
[(const_declaration (const_element . (name) @name)) (enum_case name: (_) @name)] @constant
(function_call_expression function: (name) @_define
  arguments: (arguments . (argument (_ (string_content) @name))) (#eq? @_define "define")) @constant
(property_declaration (property_element name: (_ (name) @name))) @field
(property_promotion_parameter name: (_ (name) @name)) @attribute
(namespace_use_clause (qualified_name (namespace_name) @from (name) @name) alias: (name)? @alias) @import
(namespace_use_declaration (namespace_name) @from body: (_ (namespace_use_clause . (name) @name alias: (name)? @alias))) @import

; Uses
[(member_call_expression object: (_) @object name: (name) @member) (member_access_expression object: (_) @object name: (name) @member)
 (nullsafe_member_call_expression object: (_) @object name: (name) @member)
 (nullsafe_member_access_expression object: (_) @object name: (name) @member)
 (scoped_call_expression scope: (_) @object name: (name) @member)
 (scoped_property_access_expression scope: (_) @object name: (_ (name) @member))
 (class_constant_access_expression . (_) @object (name) @member .) (qualified_name (namespace_name) @object (name) @member)]
(function_call_expression function: (_) @nonlocal @callee)
(namespace_name) @namespace
(variable_name (name) @same @label)
[(object_creation_expression . (_) @same) (named_type (_) @same) (optional_type (_) @same) (parenthesized_expression (_) @same)]
[(argument name: (_) @label) (namespace_name (name) @label)]

(simple_parameter type: (_)? @type name: (_ (name) @local))
(assignment_expression left: (variable_name (name) @local) right: (_) @value)
[(property_declaration type: (_) @type (property_element name: (_ (name) @typed)))
 (property_promotion_parameter type: (_) @type name: (_ (name) @typed))
 (method_declaration name: (_) @typed return_type: (_) @type) (function_definition name: (_) @typed return_type: (_) @type)]
(class_declaration name: (_) @typed [(base_clause (_) @base) (class_interface_clause (_) @base) (declaration_list (use_declaration (name) @base))])
(interface_declaration name: (_) @typed (base_clause (_) @base))
