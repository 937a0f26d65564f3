;; grammar = "tree_sitter_kotlin:language"
;; endings = ["kt", "kts"]
;; family = "jvm"
;; names = ["identifier"]
;; scopes = ["function_declaration", "secondary_constructor", "lambda_literal", "block", "for_statement", "class_declaration"]
;; own_object = ["this"]
;; base_object = ["super"]
;; implied_object = true
;; untyped = ["Any"]
;; namespace = '(?m)^package\s+([\w.]+)'
;; open_types = true

[(line_comment) (block_comment)] @lead
(class_declaration "interface" name: (_) @name) @interface
[(class_declaration name: (_) @name) (object_declaration name: (_) @name)] @class
(type_alias type: (identifier) @name) @type
(function_declaration (user_type (identifier) @owner) . name: (_) @name) @function
(function_declaration name: (_) @name) @function
(secondary_constructor "constructor" @name) @constructor
(property_declaration (variable_declaration (identifier) @name)) @variable
(class_parameter ["val" "var"] (identifier) @name) @attribute
(enum_entry (identifier) @name) @constant
((import (qualified_identifier (identifier) @name .) @from (identifier)? @alias) @import (#not-match? @import "[*]"))
(import (qualified_identifier) @from "*" @all) @import

; Uses
(navigation_expression . (_) @object (identifier) @member .)
(call_expression . (_) @callee)
[(user_type . (identifier) @same) (nullable_type (_) @same) (constructor_invocation . (_) @same) (parenthesized_expression (_) @same)]
[(value_argument . (identifier) @label . "=") (qualified_identifier (identifier) @label)]

[(parameter . (identifier) @local (_) @type) (class_parameter (identifier) @local . [(user_type) (nullable_type)] @type)]
(variable_declaration (identifier) @local [(user_type) (nullable_type)]? @type)
(property_declaration (variable_declaration (identifier) @typed) "=" . (_) @value)
(function_declaration name: (_) @typed (function_value_parameters) . [(user_type) (nullable_type)] @type)
(class_declaration name: (_) @typed (delegation_specifiers (delegation_specifier (_) @base)))
