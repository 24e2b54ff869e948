/** The TLA+ modules and the list of their models, as resources in the folder {@code espalier-spec}. It has no classes. */
module io.espalier.spec {}
