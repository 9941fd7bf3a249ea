package parse

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

func (p *parser) statement() Statement {
	switch string(p.keyword()) {
	case "SELECT", "WITH", "FROM":
		return p.query()
	case "EXPLAIN":
		return p.explain()
	case "SHOW":
		return p.show()
	case "DESCRIBE", "DESC":
		return p.describe()
	case "EXISTS":
		p.next()
		kind, name := p.object()
		return &Exists{Kind: kind, Name: name}
	case "USE":
		p.next()
		p.prefix("DATABASE")
		return &Use{Database: p.name("the name of a database")}
	case "SET":
		if p.next(); p.token.Is("DEFAULT") && p.peek(1).Is("ROLE") {
			return p.write("SET")
		}
		return &Set{Settings: commaList(p, p.setting)}
	case "CHECK":
		return p.checkTable()
	case "BEGIN", "START", "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE":
		return p.transaction()
	case "CREATE", "ATTACH", "REPLACE":
		return p.create()
	case "INSERT":
		return p.insert()
	case "DROP", "DETACH":
		return p.drop()
	case "TRUNCATE":
		return p.truncate()
	case "RENAME", "EXCHANGE":
		return p.rename()
	case "ALTER":
		return p.alter()
	case "DELETE":
		return p.deleteFrom()
	case "UPDATE":
		return p.update()
	case "OPTIMIZE":
		return p.optimize()
	case "SYSTEM", "UNDROP", "GRANT", "REVOKE", "KILL", "BACKUP", "RESTORE", "MOVE":
		return p.write(strings.ToUpper(p.next()))
	}
	if p.token.Kind != lex.LeftParen {
		p.expected("a statement, such as SELECT")
	}
	return p.query()
}

// write passes the rest of a statement that is refused whatever it says.
func (p *parser) write(verb string) Statement {
	for !p.atStatementEnd() {
		p.next()
	}
	return &Write{Verb: verb}
}

// prefix passes a keyword that is optional before a name, unless it is the name.
func (p *parser) prefix(keyword string) bool {
	if !p.token.Is(keyword) {
		return false
	}
	next := p.peek(1)
	return (next.IsName() || next.Kind == lex.LeftBrace) && !next.Is("FORMAT") && p.word(keyword)
}

func (p *parser) explain() Statement {
	outer := p.enter()
	defer p.leave(outer)
	p.next()
	explain := &Explain{Kind: p.oneOf("AST", "SYNTAX", "PLAN", "PIPELINE", "ESTIMATE", "ANALYZE")}
	if explain.Kind == "" {
		if explain.Kind = "PLAN"; p.word("QUERY", "TREE") {
			explain.Kind = "QUERY TREE"
		}
	}
	if p.peek(1).Kind == lex.Equal {
		explain.Options = commaList(p, p.setting)
	}
	explain.Statement = p.statement()
	return explain
}

func (p *parser) show() Statement {
	p.next()
	if p.word("CREATE") || p.token.Is("TABLE") || p.token.Is("VIEW") || p.token.Is("DICTIONARY") || p.token.Is("DATABASE") {
		kind, name := p.object()
		return &ShowCreate{Kind: kind, Name: name}
	}
	p.word("EXTENDED")
	show := &Show{Full: p.word("FULL")}
	switch p.oneOf("DATABASES", "SCHEMAS", "TABLES", "DICTIONARIES", "COLUMNS", "FIELDS", "INDEX", "INDEXES", "INDICES", "KEYS") {
	case "":
		if p.token.Kind == lex.Word {
			p.unsupported("SHOW " + strings.ToUpper(p.token.Text))
		}
		p.expected("DATABASES, TABLES, DICTIONARIES, COLUMNS, INDEXES or CREATE")
	case "TABLES":
		show.Kind = ShowTables
	case "COLUMNS", "FIELDS":
		p.expectOneOf("FROM", "IN")
		show.Kind, show.From = ShowColumns, p.tableName()
	case "DICTIONARIES":
		show.Kind = ShowDictionaries
	case "INDEX", "INDEXES", "INDICES", "KEYS":
		p.expectOneOf("FROM", "IN")
		show.Kind, show.From = ShowIndexes, p.tableName()
	}
	if show.Kind != ShowDatabases && p.oneOf("FROM", "IN") != "" {
		show.From.Database = p.name("the name of a database")
	}
	if op := p.operator(); show.Kind != ShowIndexes && strings.HasSuffix(strings.ToLower(op.function), "like") {
		for range op.tokens {
			p.next()
		}
		show.Like = operation(op.function, ident("name"), p.above(compareLevel))
	}
	show.Where, show.Limit = p.clause("WHERE"), p.clause("LIMIT")
	return show
}

// object parses a name, and the keyword before it that says what it is of.
func (p *parser) object() (ObjectKind, TableName) {
	p.prefix("TEMPORARY")
	if p.prefix("DATABASE") {
		return DatabaseObject, TableName{Database: p.name("the name of a database")}
	}
	for _, kind := range [...]ObjectKind{TableObject, ViewObject, DictionaryObject} {
		if p.prefix(string(kind)) {
			return kind, p.tableName()
		}
	}
	return TableObject, p.tableName()
}

func (p *parser) describe() Statement {
	p.next()
	if p.token.Is("TABLE") && p.peek(1).Kind == lex.LeftParen {
		p.next()
	}
	p.prefix("TABLE")
	if p.atQuery() {
		return &Describe{Table: &Table{Query: p.query()}}
	}
	return &Describe{Table: p.table()}
}

func (p *parser) checkTable() Statement {
	p.expectWord("CHECK", "TABLE")
	check := &CheckTable{Name: p.tableName()}
	if p.word("PART") {
		check.Part = p.expect(lex.String, "the name of a part in quotes")
	} else if p.word("PARTITION") {
		check.Partition, check.PartitionID = p.partition()
	}
	return check
}

// partition parses what follows PARTITION: a value, or ID and a string.
func (p *parser) partition() (value Expr, id string) {
	if p.word("ID") {
		return nil, p.expect(lex.String, "the id of a partition in quotes")
	}
	return p.expr(), ""
}

func (p *parser) transaction() Statement {
	transaction := &Transaction{Verb: strings.ToUpper(p.next())}
	if transaction.Verb == "START" {
		p.expectWord("TRANSACTION")
		transaction.Verb = "BEGIN"
	}
	if transaction.Verb != "SAVEPOINT" && transaction.Verb != "RELEASE" {
		p.oneOf("TRANSACTION", "WORK")
		if transaction.Verb == "BEGIN" && p.word("READ") {
			p.expectOneOf("ONLY", "WRITE")
		}
		if transaction.Verb != "ROLLBACK" || !p.word("TO") {
			return transaction
		}
	}
	p.prefix("SAVEPOINT")
	transaction.Savepoint = p.name("the name of a savepoint")
	return transaction
}

func (p *parser) dropTemporaryIndex() Statement {
	drop := &DropIndex{IfExists: p.word("IF", "EXISTS"), Name: p.name("the name of an index")}
	if p.word("ON") {
		drop.Table = p.tableName()
	}
	return drop
}

func (p *parser) createTemporaryIndex() Statement {
	index := &CreateIndex{IfNotExists: p.word("IF", "NOT", "EXISTS"), Name: p.name("the name of an index")}
	p.expectWord("ON")
	index.Table = p.tableName()
	p.open()
	index.Column = p.columnName()
	p.close()
	return index
}
