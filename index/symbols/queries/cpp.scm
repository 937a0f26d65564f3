; A .h file may be C or C++, and this grammar reads both.
;; extends = "c"
;; grammar = "tree_sitter_cpp:language"
;; endings = ["h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "ipp", "inl", "cu", "cuh", "ino"]
;; own_object = ["this"]
;; implied_object = true

(template_declaration "template" @lead)
(namespace_definition name: [(namespace_identifier) @name (nested_namespace_specifier (namespace_identifier) @name .)]) @module
(class_specifier name: [(type_identifier) @name (template_type name: (_) @name) (qualified_identifier name: (type_identifier) @name)] body: (_)) @class
(struct_specifier name: (template_type name: (_) @name) body: (_)) @type
[(alias_declaration name: (_) @name) (concept_definition name: (_) @name)] @type
(function_definition declarator: [
  (function_declarator declarator: [(field_identifier) (destructor_name) (operator_name)] @name)
  (_ (function_declarator declarator: [(field_identifier) (operator_name)] @name))]) @function
(function_definition declarator: [
  (function_declarator declarator: (qualified_identifier scope: (_) @owner name: [
    [(identifier) (destructor_name) (operator_name)] @name (qualified_identifier scope: (_) @owner name: (identifier) @name)]))
  (_ (function_declarator declarator: (qualified_identifier scope: (_) @owner name: [(identifier) (operator_name)] @name)))]) @method
(field_declaration declarator: [(function_declarator declarator: (field_identifier) @name)
                                (_ (function_declarator declarator: (field_identifier) @name))]) @method

; Uses
(field_expression argument: (_) @object field: (template_method name: (_) @member))
(qualified_identifier scope: (_) @object name: [(identifier) @member (type_identifier) @member
  (template_type name: (_) @member) (template_function name: (_) @member)])
(qualified_identifier name: (qualified_identifier) @same)
(field_initializer . (field_identifier) @nonlocal)
(template_type name: (_) @same)
(new_expression type: (_) @same)
(class_specifier name: (_) @typed (base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base))
(struct_specifier name: (_) @typed (base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base))
(alias_declaration name: (_) @typed type: (_) @base)
