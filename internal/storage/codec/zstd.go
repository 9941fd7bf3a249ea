package codec

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/codec/zstd"
)

// DecodeZSTD is Decode for ZSTD. The last unneeded bytes of dst may be left with any contents.
func DecodeZSTD(dst, payload []byte, unneeded int) error {
	if err := zstd.Decode(dst, payload, unneeded); err != nil {
		return errs.Corrupt("malformed ZSTD data: %w", err)
	}
	return nil
}
