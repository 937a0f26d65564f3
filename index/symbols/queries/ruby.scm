;; grammar = "tree_sitter_ruby:language"
;; endings = ["rb", "rake", "gemspec", "ru"]
;; names = ["identifier", "constant", "instance_variable", "simple_symbol"]
;; scopes = ["method", "singleton_method", "block", "do_block", "lambda"]
;; hoists = true
;; own_object = ["self"]
;; implied_object = true
;; open_types = true

(comment) @lead
[(class name: [(constant) @name (scope_resolution scope: (_) @owner name: (_) @name)])] @class
[(module name: [(constant) @name (scope_resolution scope: (_) @owner name: (_) @name)])] @module
(method name: [(identifier) @name (constant) @name (operator) @name (setter (_) @name)]) @function
(singleton_method name: (_) @name) @method
(alias name: (_) @name) @method
(assignment left: (constant) @name) @constant
(call method: (identifier) @_maker arguments: (argument_list (simple_symbol) @name)
  (#any-of? @_maker "attr_reader" "attr_writer" "attr_accessor")) @field
(call method: (identifier) @_maker arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @_maker "define_method" "alias_method" "scope" "has_many" "has_one" "belongs_to")) @method
(assignment left: (instance_variable) @name) @attribute
(call method: (identifier) @_runner arguments: (argument_list . (string) @name) block: (_)
  (#any-of? @_runner "it" "test" "describe" "context")) @test

; Uses
(call receiver: (_) @same method: (identifier) @_new (#eq? @_new "new"))
[(call receiver: (_) @object method: (_) @member) (scope_resolution scope: (_) @object name: (_) @member)]
(call !receiver method: (_) @nonlocal @callee)
; A symbol often names a method, as in `before_action :log_in`.
(simple_symbol) @member

(assignment left: (identifier) @local right: (_) @value)
(assignment left: [(instance_variable) (constant)] @typed right: (_) @value)
[(method_parameters (identifier) @local) (block_parameters (identifier) @local) (lambda_parameters (identifier) @local)
 (optional_parameter name: (_) @local) (keyword_parameter name: (_) @local) (splat_parameter name: (_) @local)
 (hash_splat_parameter name: (_) @local) (block_parameter name: (_) @local) (left_assignment_list (identifier) @local)]
(class name: [(constant) @typed (scope_resolution name: (_) @typed)] superclass: (superclass (_) @base))
(class name: [(constant) @typed (scope_resolution name: (_) @typed)]
  body: (_ (call method: (identifier) @_mixer arguments: (_ (_) @base) (#any-of? @_mixer "include" "extend" "prepend"))))
