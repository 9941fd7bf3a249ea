package differential

import "strings"

// A phrase is a piece of a query that remembers how it was put together, so that it can shrink.
type phrase struct {
	text     string // followed by the parts
	parts    []*phrase
	kind     kind // of an expression
	optional bool // the query has one right answer without it too
}

func word(text string) *phrase { return &phrase{text: text} }

// compose puts the parts in the places of a form's "@"s.
func compose(form string, parts ...*phrase) *phrase {
	p := &phrase{}
	for i, text := range strings.Split(form, "@") {
		if i > 0 {
			p.parts = append(p.parts, parts[i-1])
		}
		p.parts = append(p.parts, word(text))
	}
	return p
}

func optional(form string, parts ...*phrase) *phrase {
	p := compose(form, parts...)
	p.optional = true
	return p
}

func (p *phrase) add(part *phrase) { p.parts = append(p.parts, part) }

// walk visits p and everything in it, in the order of the text.
func (p *phrase) walk(visit func(*phrase)) {
	visit(p)
	for _, part := range p.parts {
		part.walk(visit)
	}
}

func (p *phrase) String() string {
	var text strings.Builder
	p.walk(func(part *phrase) { text.WriteString(part.text) })
	return text.String()
}

// shrink drops clauses and replaces expressions by their operands, as long as fails holds.
func (p *phrase) shrink(fails func() bool) {
	var smaller []phrase
	if p.optional {
		smaller = append(smaller, phrase{})
	}
	p.walk(func(part *phrase) {
		if part != p && p.kind != "" && part.kind == p.kind {
			smaller = append(smaller, *part)
		}
	})
	original := *p
	for _, candidate := range smaller {
		if *p = candidate; fails() {
			p.shrink(fails)
			return
		}
	}
	*p = original
	for _, part := range p.parts {
		part.shrink(fails)
	}
}
