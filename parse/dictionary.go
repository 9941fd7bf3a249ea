package parse

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// A Dictionary is the Body of a CreateDictionary.
type Dictionary struct {
	Attributes         []Attribute
	PrimaryKey         []string
	Source, Layout     Options
	Lifetime           map[string]string // MIN and MAX
	RangeMin, RangeMax string
	Settings           []Setting
	Comment            string
}

// An Attribute is a column of a dictionary.
type Attribute struct {
	Name, Type                                         string
	Default, Expression                                Expr // may be nil
	Hierarchical, Bidirectional, Injective, IsObjectID bool
}

// Options is KIND(KEY value ...), with the kind and the keys in upper case.
type Options struct {
	Kind string
	// Values holds the text of strings, and the source of other values. It may hold secrets.
	Values map[string]string
	text   string // all of it, as a server spells it
}

// DictionaryBody parses what follows the name of a dictionary.
func DictionaryBody(body string) (*Dictionary, error) { return run(body, (*parser).dictionary) }

func (p *parser) dictionary() *Dictionary {
	d := &Dictionary{Attributes: parenList(p, p.attribute)}
	for {
		switch {
		case p.word("PRIMARY", "KEY"):
			if p.token.Kind == lex.LeftParen {
				d.PrimaryKey = parenList(p, p.columnName)
			} else {
				d.PrimaryKey = commaList(p, p.columnName)
			}
		case p.word("SOURCE"):
			d.Source = p.options()
		case p.word("LAYOUT"):
			d.Layout = p.options()
		case p.word("LIFETIME"):
			if p.peek(1).Kind == lex.Number {
				d.Lifetime = map[string]string{"MAX": parenList(p, p.number)[0]}
			} else {
				d.Lifetime, _ = p.optionValues()
			}
		case p.word("RANGE"):
			bounds, _ := p.optionValues()
			d.RangeMin, d.RangeMax = bounds["MIN"], bounds["MAX"]
		case p.word("SETTINGS"):
			d.Settings = parenList(p, p.setting)
		case p.token.Is("COMMENT"):
			d.Comment = p.stringAfter("COMMENT")
		default:
			return d
		}
	}
}

func (p *parser) attribute() Attribute {
	attribute := Attribute{Name: p.columnName(), Type: p.typeText()}
	for {
		switch {
		case p.word("DEFAULT"):
			attribute.Default = p.expr()
		case p.word("EXPRESSION"):
			attribute.Expression = p.expr()
		case p.word("HIERARCHICAL"):
			attribute.Hierarchical = true
		case p.word("BIDIRECTIONAL"):
			attribute.Bidirectional = true
		case p.word("INJECTIVE"):
			attribute.Injective = true
		case p.word("IS_OBJECT_ID"):
			attribute.IsObjectID = true
		default:
			return attribute
		}
	}
}

func (p *parser) options() Options {
	p.open()
	options := Options{Kind: strings.ToUpper(p.name("a name"))}
	if p.token.Kind == lex.LeftParen {
		options.Values, options.text = p.optionValues()
	}
	options.text = options.Kind + options.text
	p.close()
	return options
}

func (p *parser) optionValues() (values map[string]string, text string) {
	var pairs []string
	values = map[string]string{}
	for p.open(); !p.accept(lex.RightParen); p.accept(lex.Comma) {
		key := strings.ToUpper(p.name("the name of an option"))
		start := p.token.Pos
		values[key] = p.optionValue()
		pairs = append(pairs, key+" "+p.textFrom(start))
	}
	return values, "(" + strings.Join(pairs, " ") + ")"
}

// optionValue passes a literal, a name, a call or a list in brackets.
func (p *parser) optionValue() string {
	start := p.token.Pos
	isGroup := func() bool { return p.token.Kind == lex.LeftParen || p.token.Kind == lex.LeftBracket }
	if !isGroup() {
		if p.accept(lex.Minus); p.token.Kind == lex.EOF || p.token.Kind == lex.Invalid {
			p.expected("a value")
		}
		quoted := p.token.Kind == lex.String || p.token.Kind == lex.QuotedName
		if text := p.next(); quoted {
			return text
		}
	}
	p.skipUntil(func() bool { return !isGroup() })
	return p.textFrom(start)
}

// FunctionBody parses CREATE FUNCTION name AS lambda, and returns the lambda.
func FunctionBody(sql string) (*Lambda, error) {
	return run(sql, func(p *parser) *Lambda {
		p.expectWord("CREATE")
		p.word("OR", "REPLACE")
		p.expectWord("FUNCTION")
		p.define(Definition{})
		lambda := p.functionBody()
		p.skipSemicolons()
		return lambda
	})
}

// functionBody parses AS and a lambda, which may have no parameters.
func (p *parser) functionBody() *Lambda {
	p.expectWord("AS")
	lambda := &Lambda{}
	switch p.token.Kind {
	case lex.LeftParen:
		lambda.Params = parenList(p, func() string { return p.name("a parameter") })
	default:
		lambda.Params = []string{p.name("a parameter")}
	}
	p.expect(lex.Arrow, `"->"`)
	lambda.Body = p.aliased()
	return lambda
}
