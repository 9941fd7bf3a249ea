//go:build !unix

package spill

import (
	"errors"
	"os"
)

const canMap = false

func mapFile(*os.File, int64) (data []byte, unmap func(), err error) {
	return nil, nil, errors.ErrUnsupported
}
