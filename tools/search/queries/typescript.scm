; These add to the patterns for JavaScript.
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(type_alias_declaration name: (_) @name) @type
(internal_module name: (_) @name) @namespace
(function_signature name: (_) @name) @function
(public_field_definition name: (_) @name) @value
