package parse

import (
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// textIndexGranularity makes a text index, by default, one entry for a whole part.
const textIndexGranularity = 100_000_000

// schema parses the list of columns, if there is one. A PRIMARY KEY in it goes to storage.
func (p *parser) schema(storage *Storage) Schema {
	var schema Schema
	if !p.accept(lex.LeftParen) {
		return schema
	}
	var keyColumns []Expr
	for more := true; more; more = p.accept(lex.Comma) && p.token.Kind != lex.RightParen {
		switch {
		case p.word("PRIMARY", "KEY"):
			storage.PrimaryKey, _ = p.sortingKey()
		case p.word("FOREIGN", "KEY"): // ClickHouse ignores it too
			p.skipUntil(p.atComma)
		case p.atElement("INDEX"):
			schema.Indexes = append(schema.Indexes, p.indexDef())
		case p.atElement("PROJECTION"):
			schema.Projections = append(schema.Projections, p.namedText())
		case p.atElement("CONSTRAINT"):
			schema.Constraints = append(schema.Constraints, p.namedText())
		default:
			column, isKey := p.columnDef()
			if schema.Columns = append(schema.Columns, column); isKey {
				keyColumns = append(keyColumns, ident(column.Name))
			}
		}
	}
	p.expect(lex.RightParen, `"," or ")"`)
	if keyColumns != nil {
		storage.PrimaryKey = call("tuple", keyColumns...)
	}
	return schema
}

// atElement reports whether the keyword comes next and is not a column's name,
// which old versions of ClickHouse wrote without quotes.
func (p *parser) atElement(keyword string) bool {
	if !p.token.Is(keyword) {
		return false
	}
	start := p.cursor
	isColumn := p.attempt(func() {
		if p.columnDef(); !p.atComma() {
			p.close()
		}
	})
	p.cursor = start
	// PROJECTION p (SELECT a) has the shape of a column of type p.
	return !isColumn || p.peek(3).Is("SELECT") || p.peek(3).Is("WITH")
}

func (p *parser) namedText() NamedText {
	p.next()
	return NamedText{Name: p.name("a name"), Text: p.skipUntil(p.atComma)}
}

func (p *parser) indexDef() IndexDef {
	p.next()
	return p.indexAfterName(p.name("the name of an index"))
}

func (p *parser) indexAfterName(name string) IndexDef {
	index := IndexDef{Name: name, Expr: p.expr(), Granularity: 1}
	p.expectWord("TYPE")
	if index.Type = p.engine(); index.Type.Name == "text" || index.Type.Name == "vector_similarity" {
		index.Granularity = textIndexGranularity
	}
	if p.word("GRANULARITY") {
		var err error
		if index.Granularity, err = strconv.ParseUint(p.token.Text, 10, 64); err != nil {
			p.expected("a whole number")
		}
		p.number()
	}
	return index
}

func (p *parser) columnDef() (column ColumnDef, isKey bool) { return p.columnAfterName(p.columnName()) }

func (p *parser) columnAfterName(name string) (column ColumnDef, isKey bool) {
	switch column.Name = name; string(p.keyword()) {
	case "DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL":
	default:
		column.Type = p.typeText()
	}
	isKey = p.columnProperties(&column)
	return column, isKey
}

// columnProperties parses what follows a column's type, in the one order that ClickHouse takes.
func (p *parser) columnProperties(column *ColumnDef) (isKey bool) {
	p.nullability(column)
	if p.word("COLLATE") {
		p.name("a collation")
	}
	if !p.word("AUTO_INCREMENT") {
		p.columnDefault(column)
	}
	p.nullability(column)
	column.Comment = p.stringAfter("COMMENT")
	if p.word("CODEC") {
		column.Codecs = parenList(p, p.engine)
	}
	if p.oneOf("STATISTICS", "STATISTIC") != "" {
		column.Statistics = parenList(p, p.engine)
	}
	if p.word("TTL") {
		column.TTL = p.expr()
	}
	isKey = p.word("PRIMARY", "KEY")
	if p.token.Is("SETTINGS") && p.peek(1).Kind == lex.LeftParen && p.word("SETTINGS") {
		column.Settings = parenList(p, p.setting)
	}
	return isKey
}

// nullability parses NULL or NOT NULL, if one comes next.
func (p *parser) nullability(column *ColumnDef) {
	isNullable := strings.HasPrefix(column.Type, "Nullable(")
	switch {
	case !isNullable && p.word("NOT", "NULL"):
	case column.Type != "" && p.word("NULL") && !isNullable:
		column.Type = "Nullable(" + column.Type + ")"
	}
}

// columnDefault parses DEFAULT or one of its like, if one comes next.
func (p *parser) columnDefault(column *ColumnDef) {
	column.DefaultKind = DefaultKind(p.oneOf("DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL"))
	bare := p.atComma() || p.token.Kind == lex.RightParen || p.atStatementEnd() ||
		p.token.Is("COMMENT") && p.peek(1).Kind == lex.String || p.token.Is("AFTER") && p.peek(1).IsName()
	if column.DefaultKind != "" && (column.DefaultKind != Ephemeral || !bare) {
		column.Default = p.expr()
	}
}

// Constraint parses the text of a constraint. The keyword is CHECK or ASSUME.
func Constraint(text string) (keyword string, condition Expr, err error) {
	condition, err = run(text, func(p *parser) Expr {
		keyword = p.expectOneOf("CHECK", "ASSUME")
		return p.expr()
	})
	return keyword, condition, err
}
