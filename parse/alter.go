package parse

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// commandObjects lists what may follow the first word of each command.
var commandObjects = map[string][]string{
	"ADD":         {"COLUMN", "INDEX", "PROJECTION", "CONSTRAINT", "STATISTICS"},
	"DROP":        {"COLUMN", "INDEX", "PROJECTION", "CONSTRAINT", "STATISTICS", "PARTITION", "DETACHED"},
	"CLEAR":       {"COLUMN", "INDEX", "PROJECTION", "STATISTICS"},
	"MATERIALIZE": {"COLUMN", "INDEX", "PROJECTION", "STATISTICS", "TTL"},
	"MODIFY": {
		"COLUMN", "STATISTICS", "ORDER BY", "SAMPLE BY", "TTL", "SETTING", "COMMENT", "QUERY", "REFRESH", "SQL SECURITY", "DEFINER",
	},
	"ALTER": {"COLUMN"}, "RENAME": {"COLUMN"}, "COMMENT": {"COLUMN"}, "REMOVE": {"TTL", "SAMPLE BY"}, "RESET": {"SETTING"},
	"DETACH": {"PARTITION"}, "ATTACH": {"PARTITION"}, "REPLACE": {"PARTITION"}, "MOVE": {"PARTITION"}, "FORGET": {"PARTITION"},
	"APPLY": {"DELETED MASK", "PATCHES"}, "REWRITE": {"PARTS"},
}

func (p *parser) alter() Statement {
	alter := &Alter{Write: Write{p.oneOf("ALTER")}}
	kind := p.oneOf("TABLE", "DATABASE")
	if kind == "" {
		return p.write(alter.Verb)
	}
	alter.Table, alter.Cluster = p.nameOf(ObjectKind(kind)), p.onCluster()
	alter.Commands = commaList(p, func() Command {
		if !p.accept(lex.LeftParen) {
			return p.command()
		}
		c := p.command()
		p.close()
		return c
	})
	return alter
}

func (p *parser) command() Command {
	if verb := p.oneOf("UPDATE", "DELETE"); verb != "" {
		return p.rowCommand(verb)
	}
	c := Command{Verb: string(p.keyword())}
	if commandObjects[c.Verb] == nil {
		if slices.ContainsFunc([]string{"FREEZE", "UNFREEZE", "FETCH"}, p.token.Is) {
			p.skipUntil(func() bool { return p.atComma() || p.token.Is("SETTINGS") })
			return c
		}
		p.expected("a command, such as ADD COLUMN")
	}
	p.next()
	switch c.Object = p.commandObject(commandObjects[c.Verb]); c.Object {
	case "COLUMN", "INDEX", "PROJECTION", "CONSTRAINT", "STATISTICS":
		p.elementCommand(&c)
	case "PARTITION", "DETACHED":
		p.partitionCommand(&c)
	default:
		p.tableCommand(&c)
	}
	if p.atInPartition() {
		p.next()
		c.Partition = p.someParts()
	}
	return c
}

// commandObject passes whichever of the phrases comes next. It leaves PARTITION and PART for someParts.
func (p *parser) commandObject(phrases []string) string {
	for _, phrase := range phrases {
		if phrase == "PARTITION" && (p.token.Is("PARTITION") || p.token.Is("PART")) || p.word(strings.Fields(phrase)...) {
			return phrase
		}
	}
	p.expected(strings.Join(phrases, " or "))
	return ""
}

// rowCommand parses what follows UPDATE or DELETE.
func (p *parser) rowCommand(verb string) Command {
	c := Command{Verb: verb}
	if p.inMutation = true; verb == "UPDATE" {
		c.Assignments = commaList(p, p.assignment)
	}
	if p.atInPartition() {
		p.next()
		c.Partition = p.someParts()
	}
	p.inMutation = false
	p.expectWord("WHERE")
	c.Where = p.expr()
	return c
}

// elementCommand parses a command on an element of a table's schema.
func (p *parser) elementCommand(c *Command) {
	if c.Verb == "ADD" {
		c.Optional = p.word("IF", "NOT", "EXISTS")
	} else {
		c.Optional = p.word("IF", "EXISTS")
	}
	if c.Object == "STATISTICS" {
		if !p.word("ALL") {
			c.Names = commaList(p, p.columnName)
		}
		if p.word("TYPE") {
			c.Statistics = commaList(p, p.engine)
		}
		return
	}
	c.Name = p.columnName()
	switch c.Kind() {
	case "ADD COLUMN":
		c.Column, _ = p.columnAfterName(c.Name)
	case "ALTER COLUMN":
		p.word("TYPE")
		fallthrough
	case "MODIFY COLUMN":
		c.Verb = "MODIFY"
		p.modifyColumn(c)
	case "RENAME COLUMN":
		p.expectWord("TO")
		c.NewName = p.columnName()
	case "COMMENT COLUMN":
		c.Text = p.expect(lex.String, "a comment in quotes")
	case "ADD INDEX":
		c.Index = p.indexAfterName(c.Name)
	case "ADD PROJECTION":
		c.Text = p.skipUntil(func() bool {
			return p.atComma() || p.token.Is("FIRST") || p.token.Is("AFTER") || p.token.Is("SETTINGS") && p.peek(1).Kind != lex.LeftParen
		})
	case "ADD CONSTRAINT":
		c.Text = p.expectOneOf("CHECK", "ASSUME") + " " + Format(p.expr())
	}
	if c.Verb != "ADD" && c.Verb != "MODIFY" {
		return
	}
	if c.First = p.word("FIRST"); !c.First && p.word("AFTER") {
		c.After = p.columnName()
	}
}

func (p *parser) modifyColumn(c *Command) {
	switch c.Column.Name = c.Name; {
	case p.word("REMOVE"):
		c.Remove = p.expectOneOf("DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL", "CODEC", "COMMENT", "TTL", "SETTINGS")
	case p.word("MODIFY", "SETTING"):
		c.Storage.Settings = commaList(p, p.setting)
	case p.word("RESET", "SETTING"):
		c.Names = commaList(p, p.columnName)
	case slices.ContainsFunc([]string{"COMMENT", "CODEC", "TTL", "STATISTICS", "SETTINGS", "FIRST", "AFTER"}, p.token.Is):
		p.columnProperties(&c.Column)
	default:
		c.Column, _ = p.columnAfterName(c.Name)
	}
}

func (p *parser) partitionCommand(c *Command) {
	c.Partition = p.someParts()
	switch {
	case c.Verb == "REPLACE":
		p.expectWord("FROM")
		c.Other = p.tableName()
	case c.Verb == "ATTACH" && p.word("FROM"), c.Verb == "MOVE" && p.word("TO", "TABLE"):
		c.Other = p.tableName()
	case c.Verb == "MOVE":
		p.expectWord("TO")
		p.expectOneOf("DISK", "VOLUME")
		p.expect(lex.String, "a name in quotes")
	}
}

// tableCommand parses a command on the table as a whole.
func (p *parser) tableCommand(c *Command) {
	switch c.Kind() {
	case "MODIFY ORDER BY":
		c.Storage.OrderBy, c.Storage.Descending = p.sortingKey()
	case "MODIFY SAMPLE BY":
		c.Storage.SampleBy = p.expr()
	case "MODIFY TTL":
		c.Storage.TTL = commaList(p, p.ttlRule)
	case "MODIFY SETTING":
		c.Storage.Settings = commaList(p, p.setting)
	case "RESET SETTING":
		c.Names = commaList(p, p.columnName)
	case "MODIFY COMMENT":
		c.Text = p.expect(lex.String, "a comment in quotes")
	case "MODIFY QUERY":
		c.Query = p.query()
	case "MODIFY REFRESH", "MODIFY SQL SECURITY", "MODIFY DEFINER":
		c.Text = p.skipUntil(p.atStatementEnd)
	}
}
