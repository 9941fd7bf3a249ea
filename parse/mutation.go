package parse

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
)

// MutationFile parses the content of a mutation_N.txt file.
func MutationFile(content string) ([]Mutation, error) {
	sql, err := mutationSQL(content)
	if err != nil {
		return nil, err
	}
	return Mutations(sql)
}

// MutationTexts returns the source of each command of a mutation_N.txt file, without its parentheses.
func MutationTexts(content string) ([]string, error) {
	sql, err := mutationSQL(content)
	if err != nil || sql == "" {
		return nil, err
	}
	return run(sql, func(p *parser) []string {
		p.inMutation = true
		return commaList(p, func() string {
			if start := p.token.Pos; !p.accept(lex.LeftParen) {
				p.mutation(p.atComma)
				return p.textFrom(start)
			}
			text := p.skipUntil(p.atStatementEnd)
			p.close()
			return text
		})
	})
}

// mutationSQL returns the line "commands: ", which has one more level of backslash escapes.
func mutationSQL(content string) (string, error) {
	_, rest, found := strings.Cut(content, "\ncommands: ")
	if !found {
		return "", errs.Corrupt("the mutation has no commands")
	}
	line, _, _ := strings.Cut(rest, "\n")
	lexer := lex.New("'" + line + "'")
	commands := lexer.Next()
	if commands.Kind != lex.String || lexer.Next().Kind != lex.EOF {
		return "", errs.Corrupt("the mutation's commands are badly escaped")
	}
	return commands.Text, nil
}

// Mutations parses the commands of an ALTER, each with or without parentheses.
func Mutations(sql string) ([]Mutation, error) {
	return run(sql, func(p *parser) []Mutation {
		if p.token.Kind == lex.EOF {
			return nil
		}
		p.inMutation = true
		return commaList(p, func() Mutation {
			if !p.accept(lex.LeftParen) {
				return p.mutation(p.atComma)
			}
			mutation := p.mutation(p.atStatementEnd)
			p.close()
			return mutation
		})
	})
}

// mutation parses one command, and passes what it does not need until atEnd.
func (p *parser) mutation(atEnd func() bool) Mutation {
	m := Mutation{Kind: MutationKind(strings.ToUpper(p.expect(lex.Word, "a command")))}
	switch m.Kind {
	case MutateUpdate:
		m.Assignments = commaList(p, p.assignment)
	case MutateDelete:
	default:
		p.mutationTarget(&m)
		p.skipUntil(func() bool { return atEnd() || p.atInPartition() })
	}
	if p.word("IN", "PARTITION") {
		m.Partition, m.PartitionID = p.partition()
	}
	if m.Kind == MutateUpdate || m.Kind == MutateDelete {
		p.expectWord("WHERE")
		m.Where = p.expr()
	}
	return m
}

func (p *parser) atInPartition() bool { return p.token.Is("IN") && p.peek(1).Is("PARTITION") }

// mutationTarget parses the second keyword of a command, and the names after it.
func (p *parser) mutationTarget(m *Mutation) {
	target := strings.ToUpper(p.expect(lex.Word, "the rest of the command"))
	if target == "DELETED" && p.word("MASK") {
		target += " MASK"
	}
	m.Kind += MutationKind(" " + target)
	if !p.word("IF", "EXISTS") {
		p.word("IF", "NOT", "EXISTS")
	}
	switch target {
	case "INDEX":
		m.Index = p.name("the name of an index")
	case "COLUMN":
		m.Column = p.columnName()
	}
	if m.Kind == MutateRenameColumn {
		p.expectWord("TO")
		m.NewName = p.columnName()
	}
	if m.Kind == MutateModifyColumn && p.token.IsName() &&
		p.oneOf("DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL", "COMMENT", "CODEC", "TTL", "REMOVE", "MODIFY", "RESET") == "" {
		m.Type = p.typeText()
	}
}

func (p *parser) assignment() Assignment {
	column := p.columnName()
	p.expect(lex.Equal, `"="`)
	return Assignment{Column: column, Expr: p.expr()}
}
