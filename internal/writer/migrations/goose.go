package migrations

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

var (
	annotation = regexp.MustCompile(`^\s*--\s*\+goose\b(.*)`)
	variable   = regexp.MustCompile(`\$\$|\$\w+|\$\{[^}]*\}`)
	expansion  = regexp.MustCompile(`^(\w+)(?:(:?-)(.*))?$`)
)

// A gooseFile is the state that the annotations so far have left.
type gooseFile struct {
	section     string // "", "up" or "down"
	inStatement bool
	substitutes bool
}

// upSection returns the text between goose's annotations Up and Down, with empty lines for those before it.
func upSection(text string) (string, error) {
	var file gooseFile
	var up strings.Builder
	for i, line := range strings.Split(text, "\n") {
		kept, err := file.read(line)
		if err != nil {
			return "", fmt.Errorf("line %d: %w", i+1, err)
		}
		if file.section != "down" {
			up.WriteString(kept + "\n")
		}
	}
	switch {
	case file.section == "":
		return "", errNoUp
	case file.inStatement:
		return "", errors.New("a StatementBegin has no StatementEnd")
	}
	return up.String(), nil
}

var errNoUp = errors.New(`goose's "-- +goose Up" must come first; a file of golang-migrate's ends in .up.sql`)

// read returns what a line adds to the script.
func (f *gooseFile) read(line string) (string, error) {
	switch found, trimmed := annotation.FindStringSubmatch(line), strings.TrimSpace(line); {
	case found != nil:
		return f.annotate(strings.TrimSpace(found[1]))
	case f.section == "" && trimmed != "" && !strings.HasPrefix(trimmed, "--"):
		return "", errNoUp
	case f.substitutes && f.section == "up":
		return substitute(line)
	}
	return line, nil
}

func (f *gooseFile) annotate(written string) (string, error) {
	switch word := strings.ToLower(written); {
	case word == "up" && f.section == "", word == "down" && f.section == "up" && !f.inStatement:
		f.section = word
	case word == "statementbegin" && f.section != "" && !f.inStatement:
		f.inStatement = true
	case word == "statementend" && f.inStatement:
		f.inStatement = false
		return ";", nil // which the statement need not have
	case word == "envsub on" || word == "envsub off":
		f.substitutes = word == "envsub on"
	case word != "no transaction":
		return "", fmt.Errorf("the annotation %q is unknown or out of place", written)
	}
	return "", nil
}

// substitute expands $NAME, ${NAME}, ${NAME-default} and ${NAME:-default} from the environment.
func substitute(line string) (_ string, err error) {
	return variable.ReplaceAllStringFunc(line, func(written string) string {
		if written == "$$" {
			return "$"
		}
		parts := expansion.FindStringSubmatch(strings.TrimSuffix(strings.TrimPrefix(written[1:], "{"), "}"))
		if parts == nil {
			err = fmt.Errorf("%s is none of $NAME, ${NAME}, ${NAME-default} and ${NAME:-default}", written)
			return ""
		}
		value, set := os.LookupEnv(parts[1])
		if !set || value == "" && parts[2] == ":-" {
			return parts[3]
		}
		return value
	}), err
}
