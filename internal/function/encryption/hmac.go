package encryption

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"golang.org/x/crypto/md4"       //nolint:staticcheck // it is deprecated, but the query chooses the hash
	"golang.org/x/crypto/ripemd160" //nolint:staticcheck // it is deprecated, but the query chooses the hash
)

// hashNamed returns the hash with one of OpenSSL's names.
func hashNamed(name string) (func() hash.Hash, error) {
	switch strings.ToLower(name) {
	case "md4":
		return md4.New, nil
	case "md5", "ssl3-md5":
		return md5.New, nil
	case "ripemd", "ripemd160", "rmd160":
		return ripemd160.New, nil
	case "sha1", "ssl3-sha1":
		return sha1.New, nil
	case "sha224":
		return sha256.New224, nil
	case "sha256":
		return sha256.New, nil
	case "sha384":
		return sha512.New384, nil
	case "sha512":
		return sha512.New, nil
	case "sha512-224":
		return sha512.New512_224, nil
	case "sha512-256":
		return sha512.New512_256, nil
	case "sha3-224":
		return func() hash.Hash { return sha3.New224() }, nil
	case "sha3-256":
		return func() hash.Hash { return sha3.New256() }, nil
	case "sha3-384":
		return func() hash.Hash { return sha3.New384() }, nil
	case "sha3-512":
		return func() hash.Hash { return sha3.New512() }, nil
	}
	return nil, errs.Unsupported("HMAC with a hash other than MD4, MD5, RIPEMD-160, SHA-1, SHA-2 and SHA-3")
}

func bindHMAC(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0, 1, 2)
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		names, messages, keys := textual.Arg(in, 0), textual.Arg(in, 1), textual.Arg(in, 2)
		var mac hash.Hash
		return textual.TryBuild(in, sha256.Size*in.Rows, func(dst []byte, row int) ([]byte, error) {
			if mac == nil || !names.Constant() || !keys.Constant() {
				start, err := hashNamed(view.String(names.At(row)))
				if err != nil {
					return nil, err
				}
				mac = hmac.New(start, keys.At(row))
			}
			mac.Reset()
			_, _ = mac.Write(messages.At(row)) // a hash takes any bytes
			return mac.Sum(dst), nil
		})
	}}, nil
}
