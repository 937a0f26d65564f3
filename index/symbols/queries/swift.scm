;; grammar = "tree_sitter_swift:language"
;; endings = ["swift"]
;; names = ["simple_identifier", "type_identifier"]
;; scopes = ["function_declaration", "init_declaration", "protocol_function_declaration", "lambda_literal", "statements", "for_statement"]
;; own_object = ["self", "Self"]
;; base_object = ["super"]
;; implied_object = true
;; untyped = ["Any", "AnyObject"]
;; open_types = true
;; announcements = ["protocol_function_declaration"]

[(comment) (multiline_comment)] @lead
(class_declaration name: (user_type (type_identifier) @name .)) @extension
(class_declaration name: (type_identifier) @name) @class
(protocol_declaration name: (_) @name) @interface
(typealias_declaration name: (type_identifier) @name) @type
[(function_declaration name: (simple_identifier) @name) (protocol_function_declaration name: (simple_identifier) @name)] @function
(init_declaration "init" @name) @constructor
[(property_declaration name: (pattern (simple_identifier) @name)) (protocol_property_declaration name: (pattern (simple_identifier) @name))] @variable
(enum_entry name: (simple_identifier) @name) @constant

; Uses
(navigation_expression target: (_) @object suffix: (_ suffix: (simple_identifier) @member))
(prefix_expression "." . (simple_identifier) @member)
(call_expression . (_) @callee)
[(user_type (type_identifier) @same .) (optional_type wrapped: (_) @same) (type_annotation (_) @same)
 (try_expression expr: (_) @same) (await_expression expr: (_) @same)]
[(value_argument_label (_) @label) (parameter external_name: (_) @label)]

(parameter name: (simple_identifier) @local [(user_type) (optional_type)]? @type)
(property_declaration name: (pattern (simple_identifier) @local) (type_annotation)? @type value: (_)? @value)
[(lambda_parameter name: (simple_identifier) @local) (for_statement item: (pattern (simple_identifier) @local))
 (if_statement bound_identifier: (_) @local) (guard_statement bound_identifier: (_) @local)]
(function_declaration name: (simple_identifier) @typed "->" . (_) @type)
(class_declaration name: (type_identifier) @typed (inheritance_specifier inherits_from: (_) @base))
