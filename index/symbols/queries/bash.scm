;; grammar = "tree_sitter_bash:language"
;; endings = ["sh", "bash", "bats"]
;; names = ["word", "variable_name"]
;; scopes = ["function_definition"]
;; modules = "paths"

(comment) @lead
(function_definition name: (_) @name) @function
(variable_assignment name: (variable_name) @name) @variable
(command name: (_) @_load . argument: (_) @from @all (#any-of? @_load "source" ".")) @import

; Uses
(declaration_command ["local" "declare"] [(variable_name) @local (variable_assignment name: (_) @local)])
; An argument may name a function, as in `trap clean_up EXIT`.
(command argument: (word) @member)
