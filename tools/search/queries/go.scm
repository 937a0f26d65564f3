(function_declaration name: (_) @name) @func
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @func
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(const_spec name: (identifier) @name) @value
(var_spec name: (identifier) @name) @value
(comment) @prose
