;; grammar = "tree_sitter_python:language"
;; endings = ["py", "pyi", "pyw", "ipynb"]
;; names = ["identifier"]
;; scopes = ["function_definition", "lambda", "list_comprehension", "set_comprehension",
;;           "dictionary_comprehension", "generator_expression", "class_definition"]
;; class_scopes = ["class_definition"]
;; hoists = true
;; sees = "imports"
;; folder_files = ["__init__"]
;; untyped = ["Any", "object"]
;; unparsed = ["type"]
; The grammar's time grows with the square of a run of comments.
;; skipped = "(?:\\n[ \\t]*+(?:\\n[ \\t]*+){0,3}+#(?![^\\n]*(?:\"\"\"|'''))[^\\n]*){200,}"
;; own_object = ["self", "cls"]
;; base_object = ["super"]

[(comment) (decorator)] @lead
(block . (expression_statement (string)) @doc)
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @type
(assignment left: (identifier) @name) @variable
(assignment left: (pattern_list (identifier) @name)) @variable
(assignment left: (attribute object: (identifier) @_self attribute: (_) @name) (#eq? @_self "self")) @attribute

(import_statement name: (dotted_name) @from) @import
(import_statement name: (aliased_import name: (_) @from alias: (_) @alias)) @import
(import_from_statement module_name: (_) @from name: (dotted_name) @name) @import
(import_from_statement module_name: (_) @from name: (aliased_import name: (_) @name alias: (_) @alias)) @import
(import_from_statement module_name: (_) @from (wildcard_import) @all) @import

; Uses
(attribute object: (_) @object attribute: (_) @member)
(call function: (_) @callee)
(keyword_argument name: (_) @label)
(call function: (_) @object arguments: (argument_list (keyword_argument name: (_) @field)))
(dotted_name (identifier) @label)
[(type (_) @same) (await (_) @same) (parenthesized_expression (_) @same)]
(binary_operator left: (_) @same operator: "|" right: (none))
[(boolean_operator right: (_) @same) (assignment right: (_) @same)]
(generic_type (identifier) @_wrapper (type_parameter . (_) @same) (#any-of? @_wrapper "Optional" "Type" "type" "Final" "ClassVar" "Annotated"))
(subscript value: (_) @_wrapper . subscript: (_) @same (#match? @_wrapper "(Optional|Type|Final|ClassVar|Annotated)$"))
(generic_type (identifier) @same)
(string (string_content) @quoted)
[(string) (list) (dictionary) (set)] @literal

(function_definition name: (_) @typed return_type: (_) @type)
(class_definition name: (_) @typed superclasses: (argument_list [(identifier) @base (attribute) @base (subscript value: (_) @base)]))
(assignment left: (identifier) @local type: (_)? @type right: (_)? @value)
(assignment left: (attribute attribute: (_) @typed) type: (_)? @type right: (_)? @value)
(named_expression name: (_) @local value: (_) @value)
(as_pattern . (_) @value alias: (as_pattern_target (identifier) @local))
(typed_parameter . (identifier) @local type: (_) @type)
(typed_default_parameter name: (_) @local type: (_) @type)
(default_parameter name: (_) @local value: (_) @value)
[(parameters (identifier) @local) (lambda_parameters (identifier) @local)]
[(list_splat_pattern (identifier) @local) (dictionary_splat_pattern (identifier) @local)]
[(pattern_list (identifier) @local) (tuple_pattern (identifier) @local) (list_pattern (identifier) @local)]
[(for_statement left: (identifier) @local) (for_in_clause left: (identifier) @local)]
[(global_statement (identifier) @outer) (nonlocal_statement (identifier) @outer)]
