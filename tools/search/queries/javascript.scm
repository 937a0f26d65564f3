(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(method_definition name: (_) @name) @method
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @function
(pair key: (_) @name value: [(arrow_function) (function_expression)]) @method
(assignment_expression left: (member_expression) @name right: [(arrow_function) (function_expression)]) @function
(function_expression name: (_) @name) @function
(class name: (_) @name) @class
(program (_ (variable_declarator name: (identifier) @name) @value))
(export_statement (_ (variable_declarator name: (identifier) @name) @value))
(program (expression_statement (assignment_expression left: (member_expression) @name) @value))
(class_body (_ . (property_identifier) @name) @value)
(comment) @prose
