package parse

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// onCluster parses ON CLUSTER name, or returns "".
func (p *parser) onCluster() string {
	switch {
	case !p.word("ON", "CLUSTER"):
		return ""
	case p.token.Kind == lex.String:
		return p.next()
	}
	return p.name("the name of a cluster")
}

// nameOf parses the name of an object of the given kind.
func (p *parser) nameOf(kind ObjectKind) TableName {
	if kind == DatabaseObject {
		return TableName{Database: p.name("the name of a database")}
	}
	return p.tableName()
}

// drop parses DROP or DETACH.
func (p *parser) drop() Statement {
	verb := p.oneOf("DROP", "DETACH")
	if verb == "DROP" && p.word("TEMPORARY", "INDEX") {
		return p.dropTemporaryIndex()
	}
	if verb == "DROP" && p.word("INDEX") {
		return p.dropIndex()
	}
	p.word("TEMPORARY")
	kind := p.oneOf("TABLE", "VIEW", "DICTIONARY", "DATABASE", "FUNCTION")
	if kind == "" {
		return p.write(verb)
	}
	return p.dropped(&Drop{Write: Write{verb}, Kind: ObjectKind(kind)})
}

func (p *parser) truncate() Statement {
	drop := &Drop{Write: Write{p.oneOf("TRUNCATE")}, Kind: TableObject}
	drop.AllTables = p.word("ALL", "TABLES", "FROM") || p.word("TABLES", "FROM")
	if drop.AllTables || p.prefix("DATABASE") {
		drop.Kind = DatabaseObject
	} else {
		p.prefix("TEMPORARY")
		p.prefix("TABLE")
	}
	return p.dropped(drop)
}

func (p *parser) dropped(drop *Drop) Statement {
	drop.IfExists, drop.IfEmpty = p.word("IF", "EXISTS"), p.word("IF", "EMPTY")
	drop.Names = commaList(p, func() TableName { return p.nameOf(drop.Kind) })
	drop.Cluster = p.onCluster()
	if drop.Verb == "DETACH" {
		p.word("PERMANENTLY")
	}
	if !p.word("NO", "DELAY") {
		p.word("SYNC")
	}
	return drop
}

// rename parses RENAME or EXCHANGE.
func (p *parser) rename() Statement {
	rename, between := &Rename{Write: Write{p.oneOf("RENAME", "EXCHANGE")}, Kind: TableObject}, "TO"
	if rename.Verb == "EXCHANGE" {
		if between = "AND"; p.expectOneOf("TABLES", "DICTIONARIES") != "TABLES" {
			rename.Kind = DictionaryObject
		}
	} else if kind := p.oneOf("TABLE", "DICTIONARY", "DATABASE"); kind != "" {
		rename.Kind = ObjectKind(kind)
	}
	rename.IfExists = p.word("IF", "EXISTS")
	rename.Pairs = commaList(p, func() [2]TableName {
		from := p.nameOf(rename.Kind)
		p.expectWord(between)
		return [2]TableName{from, p.nameOf(rename.Kind)}
	})
	rename.Cluster = p.onCluster()
	return rename
}

func (p *parser) optimize() Statement {
	p.expectWord("OPTIMIZE", "TABLE")
	optimize := &Optimize{Write: Write{"OPTIMIZE"}, Table: p.tableName(), Cluster: p.onCluster()}
	if p.token.Is("PARTITION") {
		optimize.Partition = p.someParts()
	}
	optimize.Final = p.oneOf("FINAL", "FORCE") != ""
	optimize.Deduplicate, optimize.Cleanup = p.word("DEDUPLICATE"), p.word("CLEANUP")
	if optimize.Deduplicate && p.word("BY") {
		optimize.By = commaList(p, p.expr)
	}
	return optimize
}

// someParts parses PARTITION or PART, and what follows.
func (p *parser) someParts() *Partition {
	switch {
	case p.expectOneOf("PARTITION", "PART") == "PART":
		return &Partition{PartName, p.expr()}
	case p.word("ID"):
		return &Partition{PartitionID, p.expr()}
	case p.word("ALL"):
		return &Partition{Kind: AllPartitions}
	case p.token.Kind == lex.Word && p.peek(1).Kind == lex.LeftParen && !slices.ContainsFunc([]string{"TUPLE", "CAST", "_CAST"}, p.token.Is):
		p.expected("a literal, or an expression within tuple()")
	}
	return &Partition{PartitionValue, p.expr()}
}

func (p *parser) deleteFrom() Statement {
	p.expectWord("DELETE", "FROM")
	alter := &Alter{Write: Write{"DELETE"}, Table: p.tableName(), Cluster: p.onCluster()}
	alter.Commands = []Command{p.rowCommand("DELETE")}
	return alter
}

func (p *parser) update() Statement {
	alter := &Alter{Write: Write{p.oneOf("UPDATE")}, Table: p.tableName(), Cluster: p.onCluster()}
	p.expectWord("SET")
	alter.Commands = []Command{p.rowCommand("UPDATE")}
	return alter
}

// createIndex parses what follows CREATE INDEX.
func (p *parser) createIndex() Statement {
	c := Command{Verb: "ADD", Object: "INDEX", Optional: p.word("IF", "NOT", "EXISTS"), Name: p.name("the name of an index")}
	p.expectWord("ON")
	alter := &Alter{Write: Write{"CREATE"}, Table: p.tableName(), Cluster: p.onCluster()}
	c.Index = p.indexAfterName(c.Name)
	alter.Commands = []Command{c}
	return alter
}

// dropIndex parses what follows DROP INDEX.
func (p *parser) dropIndex() Statement {
	c := Command{Verb: "DROP", Object: "INDEX", Optional: p.word("IF", "EXISTS"), Name: p.name("the name of an index")}
	p.expectWord("ON")
	return &Alter{Write: Write{"DROP"}, Table: p.tableName(), Cluster: p.onCluster(), Commands: []Command{c}}
}
