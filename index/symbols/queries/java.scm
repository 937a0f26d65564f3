;; grammar = "tree_sitter_java:language"
;; endings = ["java"]
;; family = "jvm"
;; names = ["identifier", "type_identifier"]
;; scopes = ["method_declaration", "constructor_declaration", "lambda_expression", "block", "for_statement",
;;           "enhanced_for_statement", "catch_clause", "try_with_resources_statement"]
;; own_object = ["this"]
;; base_object = ["super"]
;; implied_object = true
;; untyped = ["var", "Object"]
;; namespace = '(?m)^package\s+([\w.]+)'

[(line_comment) (block_comment)] @lead
[(class_declaration name: (_) @name) (enum_declaration name: (_) @name) (record_declaration name: (_) @name)] @class
[(interface_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @interface
[(method_declaration name: (_) @name) (annotation_type_element_declaration name: (_) @name)] @method
[(constructor_declaration name: (_) @name) (compact_constructor_declaration name: (_) @name)] @constructor
[(field_declaration declarator: (_ name: (_) @name)) (constant_declaration declarator: (_ name: (_) @name))] @field
(record_declaration parameters: (_ (formal_parameter name: (_) @name) @attribute))
(enum_constant name: (_) @name) @constant
(import_declaration (scoped_identifier scope: (_) @from name: (_) @name) . ";") @import
(import_declaration (scoped_identifier) @from (asterisk) @all) @import

; Uses
[(field_access object: (_) @object field: (_) @member) (method_invocation object: (_) @object name: (_) @member)
 (method_reference . (_) @object (identifier) @member .) (scoped_type_identifier . (_) @object (type_identifier) @member .)]
(method_invocation !object name: (_) @nonlocal @callee)
[(object_creation_expression type: (_) @same) (generic_type . (_) @same) (cast_expression type: (_) @same)
 (parenthesized_expression (_) @same)]
(string_literal) @literal
(scoped_identifier (identifier) @label)

[(formal_parameter type: (_) @type name: (_) @local) (enhanced_for_statement type: (_) @type name: (_) @local)
 (resource type: (_) @type name: (_) @local) (instanceof_expression right: (_) @type name: (_) @local)]
(local_variable_declaration type: (_) @type declarator: (_ name: (_) @local value: (_)? @value))
[(spread_parameter (variable_declarator name: (_) @local)) (catch_formal_parameter name: (_) @local)
 (lambda_expression parameters: (identifier) @local) (inferred_parameters (identifier) @local)]
[(field_declaration type: (_) @type declarator: (_ name: (_) @typed)) (method_declaration type: (_) @type name: (_) @typed)]
(class_declaration name: (_) @typed [(superclass (_) @base) (super_interfaces (type_list (_) @base))])
(interface_declaration name: (_) @typed (extends_interfaces (type_list (_) @base)))
