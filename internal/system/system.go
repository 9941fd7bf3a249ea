// Package system makes the tables that describe the data: those of the databases system and information_schema.
package system

import (
	"strings"

	"github.com/mergetree/mergetree/internal/bind"
	"github.com/mergetree/mergetree/internal/catalog"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/parse"
)

// IsDatabase reports whether a name is of a database that exists without being on disk.
func IsDatabase(name string) bool {
	return name == "system" || strings.EqualFold(name, "information_schema")
}

// Tables describes one catalog to one statement.
type Tables struct {
	Catalog *catalog.Catalog
	Env     *function.Env
}

// Find returns the table with a name, or nil if it is none of ours.
func (t Tables) Find(name parse.TableName) (*bind.Generated, error) { return nil, nil }
