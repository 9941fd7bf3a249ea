package main

import (
	"errors"
	"flag"
	"io"
	"strings"
)

// A usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

// parseArguments sets the flags, wherever they stand, and returns the DSN and what follows it.
func parseArguments(flags *flag.FlagSet, args []string) (dsn string, rest []string, err error) {
	var options []string
	for ; len(args) > 0; args = args[1:] {
		if args[0] == "--" {
			rest = append(rest, args[1:]...)
			break
		}
		name, ok := flagName(args[0])
		if !ok {
			rest = append(rest, args[0])
			continue
		}
		if options = append(options, args[0]); takesValue(flags.Lookup(name)) && !strings.Contains(args[0], "=") && len(args) > 1 {
			options, args = append(options, args[1]), args[1:]
		}
	}
	flags.SetOutput(io.Discard)
	switch err := flags.Parse(options); {
	case errors.Is(err, flag.ErrHelp):
		return "", nil, err
	case err != nil:
		return "", nil, usageError(err.Error())
	case len(rest) == 0:
		return "", nil, usageError("a DSN is needed")
	}
	return rest[0], rest[1:], nil
}

// flagName tells a flag from SQL that starts with a comment, which needs a second line to say anything.
func flagName(arg string) (name string, ok bool) {
	name, _, _ = strings.Cut(strings.TrimLeft(arg, "-"), "=")
	if strings.HasPrefix(name, parameterPrefix) && !strings.ContainsAny(name, " \n") { // whose value may have lines
		return name, arg[0] == '-'
	}
	isWord := name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') })
	return name, isWord && arg[0] == '-' && !strings.Contains(arg, "\n")
}

func takesValue(f *flag.Flag) bool {
	if f == nil {
		return false
	}
	_, isSwitch := f.Value.(interface{ IsBoolFlag() bool })
	return !isSwitch
}
