package types

// WithoutLowCardinality is Plain, except that a type with no LowCardinality in it keeps its
// SimpleAggregateFunction names. It is the type that aggregate and window functions see.
func (t *Type) WithoutLowCardinality() *Type {
	if t.Contains(func(t *Type) bool { return t.Kind == KindLowCardinality }) {
		return t.Plain()
	}
	return t
}
