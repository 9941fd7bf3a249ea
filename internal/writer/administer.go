package writer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/datadir"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

// The statements that have no meaning here, by their first words in upper case.
var (
	accessStatement = regexp.MustCompile(`^(GRANT|REVOKE|KILL|SET DEFAULT ROLE|DROP (ROW |MASKING )?POLICY|(CREATE|CREATE OR REPLACE|ALTER|DROP) ` +
		`(USER|ROLE|QUOTA|(SETTINGS )?PROFILE|NAMED COLLECTION|WORKLOAD|RESOURCE)) `)
	// ownSettings matches those among them that give settings to the one user there is.
	ownSettings = regexp.MustCompile(`^\w+ (OR REPLACE )?(USER (IF EXISTS |OR REPLACE )?DEFAULT .*(SETTINGS?|PROFILE) |(SETTINGS )?PROFILE (DEFAULT |.* TO (.* )?(ALL|DEFAULT|CURRENT_USER) ))`)
	// rowPolicy can change an answer only if it is for the one user there is.
	rowPolicy       = regexp.MustCompile(`^(CREATE|CREATE OR REPLACE|ALTER) (ROW )?POLICY `)
	toOwnUser       = regexp.MustCompile(` TO (.* )?(ALL|DEFAULT|CURRENT_USER) `)
	systemStatement = regexp.MustCompile(`^SYSTEM (STOP|START|FLUSH|SYNC|RELOAD|WAIT|CANCEL|PREWARM|RESTART|RESTORE|LOAD|UNLOAD|(DROP|CLEAR) .*CACHE) `)
)

// administer carries out a statement that the parser has left as text, if it cannot change an answer.
func (r *run) administer(sql string) error {
	var tokens []lex.Token
	var spelled strings.Builder
	lexer := lex.New(sql)
	for token := lexer.Next(); token.Kind != lex.EOF && token.Kind != lex.Invalid; token = lexer.Next() {
		tokens = append(tokens, token)
		spelled.WriteString(strings.ToUpper(token.Text) + " ")
	}
	words := spelled.String()
	begins := func(prefix string) bool { return strings.HasPrefix(words, prefix+" ") }
	switch name := tableAmong(tokens[min(3, len(tokens)):]); {
	case begins("SYSTEM REFRESH VIEW"), begins("SYSTEM WAIT VIEW"):
		return r.refreshNamed(name, begins("SYSTEM REFRESH"))
	case begins("SYSTEM STOP MERGES"), begins("SYSTEM START MERGES"):
		return r.switchMerges(name, begins("SYSTEM STOP"))
	case begins("SYSTEM RELOAD DICTIONARY"):
		table, err := r.table(name)
		if err != nil {
			return err
		}
		return checkKind(table, parse.DictionaryObject)
	case begins("SYSTEM SYNC REPLICA"), begins("SYSTEM FLUSH DISTRIBUTED"):
		_, err := r.table(name)
		return err
	case ownSettings.MatchString(words):
		return errs.Unsupported("settings for the default user; use SET")
	case accessStatement.MatchString(words), systemStatement.MatchString(words), rowPolicy.MatchString(words) && !toOwnUser.MatchString(words):
		return nil
	}
	first := slices.IndexFunc(tokens, func(token lex.Token) bool { return token.Kind != lex.Word })
	if first < 0 || first > 3 {
		first = min(3, len(tokens))
	}
	return errs.Unsupported("%s ... in a fixture", sql[:tokens[first-1].End])
}

// tableAmong returns the name that stands before or after any ON CLUSTER. It is empty if there is none.
func tableAmong(tokens []lex.Token) parse.TableName {
	const clusterTokens = 3
	if len(tokens) >= clusterTokens && tokens[0].Is("ON") && tokens[1].Is("CLUSTER") {
		tokens = tokens[clusterTokens:]
	}
	switch {
	case len(tokens) >= 3 && tokens[1].Kind == lex.Dot:
		return parse.TableName{Database: tokens[0].Text, Table: tokens[2].Text}
	case len(tokens) == 0 || tokens[0].Is("ON"):
		return parse.TableName{}
	case tokens[0].Kind == lex.String:
		return tableName(tokens[0].Text)
	}
	return parse.TableName{Table: tokens[0].Text}
}

func (r *run) refreshNamed(name parse.TableName, now bool) error {
	table, err := r.table(name)
	if err != nil {
		return err
	}
	if view, ok := table.Definition.(*parse.CreateView); !ok || view.Refresh == "" {
		return fmt.Errorf("%s is no materialized view with REFRESH", table)
	}
	if !now {
		return nil
	}
	return r.refresh(r.files.Table(schema.NameOf(table)))
}

// A mergeSwitch holds the UUIDs of the tables for which SYSTEM STOP MERGES holds. Like a server's, it is in no file.
type mergeSwitch map[string]bool

func (s mergeSwitch) isStopped(table *catalog.Table) bool { return s[table.UUID] }

// switchMerges acts on one table, or on all that there are now.
func (r *run) switchMerges(name parse.TableName, stopped bool) error {
	tables := r.files.Tables("")
	if name.Table != "" {
		if _, err := r.table(name); err != nil {
			return err
		}
		tables = []*datadir.Table{r.files.Table(r.qualified(name))}
	}
	for _, t := range tables {
		r.merges[t.UUID] = stopped
	}
	return nil
}
