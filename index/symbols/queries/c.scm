;; grammar = "tree_sitter_c:language"
;; endings = ["c"]
;; names = ["identifier", "field_identifier", "type_identifier", "namespace_identifier"]
;; scopes = ["function_definition", "compound_statement", "for_statement", "lambda_expression"]
;; modules = "paths"
;; unparsed = ["preproc_arg"]
;; announcements = ["declaration", "field_declaration"]

(comment) @lead
(function_definition declarator: [
  (function_declarator declarator: [(identifier) @name (parenthesized_declarator (identifier) @name)])
  (_ (function_declarator declarator: (identifier) @name))
  (_ (_ (function_declarator declarator: (identifier) @name)))]) @function
(declaration declarator: [(function_declarator declarator: (identifier) @name)
                          (pointer_declarator (function_declarator declarator: (identifier) @name))]) @function
[(struct_specifier name: (type_identifier) @name body: (_)) (union_specifier name: (type_identifier) @name body: (_))
 (enum_specifier name: (type_identifier) @name body: (_))] @type
(type_definition declarator: [(type_identifier) @name (_ declarator: (type_identifier) @name)
                              (function_declarator declarator: (_ (_ (type_identifier) @name)))]) @type
(enumerator name: (_) @name) @constant
(preproc_def name: (_) @name value: (_)) @constant
(preproc_function_def name: (_) @name) @macro
(declaration declarator: [(identifier) @name (_ declarator: [(identifier) @name (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)])])]) @variable
(field_declaration declarator: [(field_identifier) @name (pointer_declarator (field_identifier) @name) (array_declarator (field_identifier) @name)
                                (function_declarator declarator: (parenthesized_declarator (_ (field_identifier) @name)))]) @field
(preproc_include path: (string_literal) @from @all) @import

; Uses
(field_expression argument: (_) @object field: (field_identifier) @member)
(field_designator (_) @member)
(call_expression function: (_) @callee)
[(struct_specifier name: (_) @same) (parenthesized_expression (_) @same) (pointer_expression argument: (_) @same)
 (cast_expression type: (_) @same) (type_descriptor type: (_) @same)]

(parameter_declaration type: (_) @type declarator: [(identifier) @local (_ . (identifier) @local) (_ (_ . (identifier) @local))])
(declaration type: (_) @type declarator: [(identifier) @local (pointer_declarator (identifier) @local) (array_declarator . (identifier) @local)
  (init_declarator declarator: [(identifier) @local (_ . (identifier) @local)] value: (_) @value)])
(field_declaration type: (_) @type declarator: [(field_identifier) @typed (_ (field_identifier) @typed)])
(type_definition type: (_) @base declarator: (type_identifier) @typed)
