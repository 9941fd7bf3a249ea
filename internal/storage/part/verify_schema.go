package part

import (
	"errors"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// VerifySchema reads the part's list of columns anew, and checks it against its files.
func (p *Part) VerifySchema() error {
	schema, _, err := p.loadSchema()
	if err != nil {
		return err
	}
	for _, column := range schema.Columns {
		if _, err := column.Type(); errors.Is(err, errs.ErrCorrupt) {
			return err
		}
	}
	return nil
}
