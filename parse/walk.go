package parse

// Children returns the expressions directly below e, in the written order.
// It does not look into a Subquery. The caller must not change the result.
func Children(e Expr) []Expr {
	var children []Expr
	switch e := e.(type) {
	case *Aliased:
		return []Expr{e.Expr}
	case *Lambda:
		return []Expr{e.Body}
	case *Call:
		if e.Params == nil && e.Over == nil {
			return e.Args
		}
		children = append(append(children, e.Params...), e.Args...)
		if e.Over != nil {
			children = append(children, e.Over.Exprs()...)
		}
	case *Star:
		for _, column := range e.Columns {
			children = append(children, column)
		}
		for _, transformer := range e.Transformers {
			for _, replacement := range transformer.Replacements {
				children = append(children, replacement.Expr) // its name is not an alias
			}
			children = appendPresent(children, transformer.Function)
		}
	}
	return children
}

// Exprs returns the expressions of the window's definition.
func (w *Window) Exprs() []Expr {
	list := append([]Expr(nil), w.PartitionBy...)
	for _, item := range w.OrderBy {
		list = append(list, item.Expr)
	}
	if w.Frame != nil {
		list = appendPresent(list, w.Frame.Start.Offset, w.Frame.End.Offset)
	}
	return list
}

func appendPresent(list []Expr, candidates ...Expr) []Expr {
	for _, e := range candidates {
		if e != nil {
			list = append(list, e)
		}
	}
	return list
}

// Walk calls visit for e and, if that returns true, walks its children. A nil e is not visited.
func Walk(e Expr, visit func(Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	for _, child := range Children(e) {
		Walk(child, visit)
	}
}
