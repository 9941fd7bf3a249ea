package main

import (
	"flag"
	"fmt"
	"strings"

	"github.com/mergetree/mergetree/cmd/mergetree/internal/infile"
	"github.com/mergetree/mergetree/internal/planner/argument"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/parse"
)

const parameterPrefix = "param_"

// parameterFlags defines a flag for each --param_name among the arguments.
func (a *app) parameterFlags(flags *flag.FlagSet, args []string) {
	a.parameters = map[string]string{}
	for _, arg := range args {
		flagName, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		name, isParameter := strings.CutPrefix(flagName, parameterPrefix)
		if isParameter && arg[0] == '-' && flags.Lookup(flagName) == nil {
			flags.Func(flagName, "", func(value string) error {
				a.parameters[name] = value
				return nil
			})
		}
	}
}

// statement adds what only the command gives: its parameters, and the host's files.
func (a *app) statement(parsed *parse.Parsed) (session.Statement, error) {
	statement := session.Statement{OpenFile: infile.Open}
	for _, p := range parsed.Placeholders {
		if _, given := a.parameters[p.Name]; !given && p.Kind == parse.Typed {
			return statement, fmt.Errorf("%s has no value; give it one with --%s%s", parse.Format(p), parameterPrefix, p.Name)
		}
	}
	args, err := argument.Parameters(parsed.Placeholders, a.parameters)
	if err == nil {
		statement.Parsed, statement.Argument, err = argument.Match(parsed, args)
	}
	return statement, err
}
