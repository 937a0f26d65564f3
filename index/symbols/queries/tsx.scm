;; extends = "typescript"
;; grammar = "tree_sitter_typescript:language_tsx"
;; endings = ["tsx"]

; Uses
(jsx_attribute . (property_identifier) @key @label)
