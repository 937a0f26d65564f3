(function_item name: (_) @name) @fn
(function_signature_item name: (_) @name) @fn
(struct_item name: (_) @name) @struct
(union_item name: (_) @name) @union
(enum_item name: (_) @name) @enum
(trait_item name: (_) @name) @trait
(type_item name: (_) @name) @type
(impl_item type: (_) @name) @impl
(mod_item name: (_) @name body: (_)) @mod
(macro_definition name: (_) @name) @macro
(const_item name: (_) @name) @value
(static_item name: (_) @name) @value
[(line_comment) (block_comment)] @prose
