(function_definition name: (_) @name) @def
(class_definition name: (_) @name) @class
(module (expression_statement (assignment left: (identifier) @name)) @value)
(module (_ (block (expression_statement (assignment left: (identifier) @name)) @value)))
(class_definition body: (block (expression_statement (assignment left: (identifier) @name)) @value))
(expression_statement . (string) .) @prose
(comment) @prose
