;; grammar = "tree_sitter_c_sharp:language"
;; endings = ["cs", "csx"]
;; names = ["identifier"]
;; scopes = ["method_declaration", "constructor_declaration", "local_function_statement", "lambda_expression",
;;           "block", "for_statement", "foreach_statement", "catch_clause", "class_declaration"]
;; own_object = ["this"]
;; base_object = ["base"]
;; implied_object = true
;; namespace = '(?m)^namespace\s+([\w.]+)'
;; open_types = true

(comment) @lead
[(class_declaration name: (_) @name) (struct_declaration name: (_) @name) (record_declaration name: (_) @name)] @class
(interface_declaration name: (_) @name) @interface
[(enum_declaration name: (_) @name) (delegate_declaration name: (_) @name)] @type
(method_declaration name: (_) @name) @method
(local_function_statement name: (_) @name) @function
(constructor_declaration name: (_) @name) @constructor
[(property_declaration name: (_) @name) (event_declaration name: (_) @name)
 (field_declaration (variable_declaration (variable_declarator name: (_) @name)))
 (event_field_declaration (variable_declaration (variable_declarator name: (_) @name)))] @field
(record_declaration (parameter_list (parameter name: (_) @name) @attribute))
(enum_member_declaration name: (_) @name) @constant
(using_directive name: (_) @alias (qualified_name qualifier: (_) @from name: (identifier) @name)) @import
(using_directive !name [(qualified_name) (identifier)] @from @all) @import

; Uses
(member_access_expression expression: _ @object name: [(identifier) @member (generic_name (identifier) @member)])
(qualified_name qualifier: (_) @object name: [(identifier) @member (generic_name (identifier) @member)])
(conditional_access_expression condition: (_) @object
  [(member_binding_expression name: (identifier) @member) (invocation_expression function: (member_binding_expression name: (identifier) @member))])
(member_binding_expression name: (identifier) @member)
(object_creation_expression type: (_) @object initializer: (_ (assignment_expression left: (identifier) @field)))
(invocation_expression function: (_) @callee)
[(object_creation_expression type: (_) @same) (generic_name (identifier) @same) (nullable_type type: (_) @same)
 (await_expression (_) @same) (parenthesized_expression (_) @same) (cast_expression type: (_) @same)]
(argument name: (_) @label)

[(parameter type: (_)? @type name: (_) @local) (foreach_statement type: (_) @type left: (identifier) @local)
 (declaration_expression type: (_) @type name: (_) @local) (declaration_pattern type: (_) @type name: (_) @local)
 (catch_declaration type: (_) @type name: (_) @local)]
(variable_declaration type: (_) @type (variable_declarator name: (_) @local))
(variable_declarator name: (_) @typed (_) @value .)
[(property_declaration type: (_) @type name: (_) @typed) (method_declaration returns: (_) @type name: (_) @typed)]
[(class_declaration name: (_) @typed (base_list (_) @base)) (interface_declaration name: (_) @typed (base_list (_) @base))
 (struct_declaration name: (_) @typed (base_list (_) @base)) (record_declaration name: (_) @typed (base_list (_) @base))]
