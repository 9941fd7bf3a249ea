package parse

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/lex"
)

func (p *parser) create() Statement {
	verb := p.oneOf("CREATE", "ATTACH", "REPLACE")
	definition := Definition{Attach: verb == "ATTACH", MustExist: verb == "REPLACE"}
	definition.OrReplace, definition.Temporary = definition.MustExist || p.word("OR", "REPLACE"), p.word("TEMPORARY")
	security := p.security()
	switch materialized := p.word("MATERIALIZED", "VIEW"); {
	case materialized || p.word("VIEW"):
		return p.createView(&CreateView{Definition: p.define(definition), Materialized: materialized, Security: security})
	case p.word("TABLE"):
		return p.createTable(&CreateTable{Definition: p.define(definition)})
	case p.word("DATABASE"):
		return p.createDatabase(&CreateDatabase{Definition: p.define(definition)})
	case p.word("DICTIONARY"):
		dictionary := &CreateDictionary{Definition: p.define(definition)}
		dictionary.Body = p.skipUntil(p.atStatementEnd)
		return dictionary
	case definition.Temporary && p.word("INDEX"):
		return p.createTemporaryIndex()
	case p.word("INDEX"):
		return p.createIndex()
	case p.word("FUNCTION"):
		return &CreateFunction{Write: Write{verb}, Definition: p.define(definition), Body: p.functionBody()}
	}
	return p.write(verb)
}

// define parses the name of what is created, and the phrases next to it.
func (p *parser) define(definition Definition) Definition {
	definition.IfNotExists = p.word("IF", "NOT", "EXISTS")
	definition.Name = p.tableName()
	definition.UUID = p.stringAfter("UUID")
	definition.Cluster = p.onCluster()
	return definition
}

// stringAfter parses the keywords and a string, or returns "".
func (p *parser) stringAfter(keywords ...string) string {
	if !p.word(keywords...) {
		return ""
	}
	return p.expect(lex.String, "a string")
}

func (p *parser) createDatabase(database *CreateDatabase) Statement {
	database.Name = TableName{Database: database.Name.Table}
	if p.word("ENGINE") {
		p.accept(lex.Equal)
		database.Engine = new(p.engine())
	}
	database.Settings = p.settingsClause()
	database.Comment = p.stringAfter("COMMENT")
	return database
}

func (p *parser) createTable(table *CreateTable) Statement {
	table.Schema = p.schema(&table.Storage)
	p.storage(&table.Storage)
	table.Comment = p.stringAfter("COMMENT")
	table.Empty, table.Clone = p.word("EMPTY"), p.word("CLONE")
	if p.word("AS") {
		if p.atQuery() || p.token.Kind == lex.LeftParen {
			table.AsSelect = p.query()
		} else {
			other := p.bareTable()
			table.AsTable, table.AsFunction = other.Name, other.Function
			p.storage(&table.Storage)
		}
	}
	if table.Comment == "" {
		table.Comment = p.stringAfter("COMMENT")
	}
	return table
}

func (p *parser) createView(view *CreateView) Statement {
	if view.Attach && p.atStatementEnd() { // it was detached
		return view
	}
	if p.word("REFRESH") {
		view.Refresh = p.skipUntil(func() bool {
			return p.token.Kind == lex.LeftParen ||
				slices.ContainsFunc([]string{"TO", "ENGINE", "EMPTY", "AS", "DEFINER", "SQL", "COMMENT"}, p.token.Is)
		})
	}
	if view.InnerUUID = p.stringAfter("TO", "INNER", "UUID"); p.word("TO") {
		view.To = p.tableName()
	}
	view.Schema = p.schema(&view.Storage)
	p.storage(&view.Storage)
	view.Populate, view.Empty = p.word("POPULATE"), p.word("EMPTY")
	if view.Security == "" {
		view.Security = p.security()
	}
	view.Comment = p.stringAfter("COMMENT")
	p.expectWord("AS")
	if view.Query = p.query(); view.Comment == "" {
		view.Comment = p.stringAfter("COMMENT")
	}
	return view
}

// security passes DEFINER and SQL SECURITY, and returns their source.
func (p *parser) security() string {
	start := p.token.Pos
	for {
		switch {
		case p.word("DEFINER"):
			p.accept(lex.Equal)
			for more := true; more; more = p.accept(lex.At) {
				if !p.accept(lex.String) {
					p.name("a user")
				}
			}
		case p.word("SQL", "SECURITY"):
			p.expectOneOf("DEFINER", "INVOKER", "NONE")
		default:
			return p.textFrom(start)
		}
	}
}

// storage parses the engine and its clauses, in any order.
func (p *parser) storage(storage *Storage) {
	for {
		switch {
		case storage.Engine == nil && p.word("ENGINE"):
			p.accept(lex.Equal)
			storage.Engine = new(p.engine())
		case storage.PartitionBy == nil && p.word("PARTITION", "BY"):
			storage.PartitionBy = p.expr()
		case storage.PrimaryKey == nil && p.word("PRIMARY", "KEY"):
			storage.PrimaryKey, _ = p.sortingKey()
		case storage.OrderBy == nil && p.word("ORDER", "BY"):
			storage.OrderBy, storage.Descending = p.sortingKey()
		case storage.SampleBy == nil && p.word("SAMPLE", "BY"):
			storage.SampleBy = p.expr()
		case p.word("UNIQUE", "KEY"):
			p.unsupported("UNIQUE KEY")
		case storage.TTL == nil && p.word("TTL"):
			storage.TTL = commaList(p, p.ttlRule)
		case p.token.Is("SETTINGS"):
			storage.Settings = append(storage.Settings, p.settingsClause()...)
		default:
			return
		}
	}
}

func (p *parser) engine() Engine {
	engine := Engine{Name: p.name("a name")}
	if p.token.Kind == lex.LeftParen {
		engine.Args = parenList(p, p.aliased)
	}
	return engine
}

// sortingKey parses a key whose elements may have directions.
func (p *parser) sortingKey() (key Expr, descending []bool) {
	element := func() Expr {
		e := p.expr()
		descending = append(descending, p.descending())
		return e
	}
	if p.token.Kind != lex.LeftParen && !p.token.Is("TUPLE") {
		key = element()
	} else if !p.attempt(func() { key = element() }) {
		spelledOut := p.word("TUPLE")
		key = &Call{Name: "tuple", Args: parenList(p, element), Operator: !spelledOut}
	} else if descending[0] {
		key = call("tuple", key) // (a, b) DESC is one element, of type Tuple
	}
	if !slices.Contains(descending, true) {
		return key, nil
	}
	return key, descending
}

func (p *parser) ttlRule() TTLRule {
	rule := TTLRule{Expr: p.expr()}
	p.word("DELETE")
	start := p.token.Pos
	p.ttlAction()
	rule.Action = p.textFrom(start)
	return rule
}

// ParseAction parses the rule's Action.
func (r TTLRule) ParseAction() (*TTLAction, error) { return run(r.Action, (*parser).ttlAction) }

func (p *parser) ttlAction() *TTLAction {
	action := &TTLAction{Moves: p.word("TO")}
	switch {
	case action.Moves:
		p.expectOneOf("DISK", "VOLUME")
		p.word("IF", "EXISTS")
		p.expect(lex.String, "a name in quotes")
	case p.word("RECOMPRESS", "CODEC"):
		action.Codecs = parenList(p, p.engine)
	case p.word("GROUP", "BY"):
		action.GroupBy = commaList(p, p.expr)
		for more := p.word("SET"); more; more = p.peek(2).Kind == lex.Equal && p.accept(lex.Comma) {
			action.Set = append(action.Set, p.assignment())
		}
	}
	action.Where = p.clause("WHERE")
	return action
}
