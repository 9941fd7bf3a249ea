package text

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// ParseJSON reads any JSON value as a value of type t, as a path of the JSON type would be read.
// After an error the builder must be Reset.
func (p Parser) ParseJSON(dst vector.Builder, t *types.Type, s []byte) error {
	root, err := parseNode(s)
	if err != nil {
		return err
	}
	return nodeReader{Parser: p, limits: types.JSON.Limits}.value(dst, t, root)
}
