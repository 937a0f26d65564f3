;; extends = "ecmascript"
;; endings = ["js", "jsx", "mjs", "cjs"]

(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @method
(field_definition property: (_) @name) @field

; Uses
(formal_parameters (identifier) @local)
(field_definition property: (_) @typed value: (_) @value)
(class_declaration name: (_) @typed (class_heritage (_) @base))
(jsx_attribute . (property_identifier) @key @label)
