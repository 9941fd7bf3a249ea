package native

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/planner/argument"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/parse"
)

// A query is what a client asks. The client has printed the arguments of ?, $1 and @name into its text.
type query struct {
	text       string
	parameters map[string]string // of {name:Type}
	settings   map[string]string
	jsonAsText bool
}

func readQuery(requests *proto.Reader) (*query, error) {
	var packet proto.Query
	if err := packet.DecodeAware(requests, revision); err != nil {
		return nil, err
	}
	q := &query{text: packet.Body, parameters: map[string]string{}, settings: map[string]string{}}
	for _, parameter := range packet.Parameters {
		field, err := unquote(parameter.Value)
		if err != nil {
			return nil, fmt.Errorf("parameter %s: %w", parameter.Key, err)
		}
		q.parameters[parameter.Key] = field
	}
	for _, setting := range packet.Settings { // the context's follow the connection's, and replace them
		if err := q.set(setting); err != nil {
			return nil, fmt.Errorf("setting %s: %w", setting.Key, err)
		}
	}
	return q, readEndOfTables(requests)
}

func (q *query) set(setting proto.Setting) (err error) {
	switch setting.Key {
	case "output_format_native_write_json_as_string":
		q.jsonAsText, err = strconv.ParseBool(setting.Value)
	case "output_format_native_use_flattened_dynamic_and_json_serialization", "send_profile_events":
		// They change nothing that a client scans.
	default:
		q.settings[setting.Key] = setting.Value
	}
	return err
}

// readEndOfTables reads the empty block that follows a query's external tables.
func readEndOfTables(requests *proto.Reader) error {
	if _, err := requests.UVarInt(); err != nil { // the code of a data packet
		return err
	}
	var data proto.ClientData
	if err := data.DecodeAware(requests, revision); err != nil {
		return err
	}
	if data.TableName != "" {
		return errs.Unsupported("the external table %s", data.TableName)
	}
	return new(proto.Block).DecodeBlock(requests, revision, nil)
}

func (q *query) statement(in *session.Session) (statement session.Statement, err error) {
	parsed, err := in.Parse(q.text)
	if err != nil {
		return statement, err
	}
	args, err := argument.Parameters(parsed.Placeholders, q.parameters)
	if err != nil {
		return statement, err
	}
	if parsed, statement.Argument, err = argument.Match(parsed, args); err != nil {
		return statement, err
	}
	statement.Parsed = q.withSettings(*parsed)
	return statement, nil
}

// withSettings adds the client's settings, except those that the text of the query gives.
func (q *query) withSettings(parsed parse.Parsed) *parse.Parsed {
	written := slices.Concat(bind.OutermostSettings(parsed.Statement), parsed.Settings)
	parsed.Settings = slices.Clone(parsed.Settings) // the session's cache shares them
	for name, value := range q.settings {
		if !slices.ContainsFunc(written, func(s parse.Setting) bool { return s.Name == name }) {
			parsed.Settings = append(parsed.Settings, parse.Setting{Name: name, Value: &parse.Literal{Kind: parse.String, Text: value}})
		}
	}
	return &parsed
}

func unquote(quoted string) (string, error) {
	lexer := lex.New(quoted)
	token := lexer.Next()
	if token.Kind != lex.String || token.End != len(quoted) {
		return "", errors.New("its text has an invalid escape sequence")
	}
	return token.Text, nil
}
