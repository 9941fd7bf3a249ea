// Package encryption holds AES and HMAC. No message of its shows an argument other than the mode.
package encryption

import (
	"crypto/aes"
	"errors"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// Family returns the functions.
func Family() function.Family {
	return function.Family{Name: "Encryption", Defs: []function.Def{
		operation{}.def("encrypt", "Encrypts with a mode of AES, a key, and perhaps a vector and data to authenticate."),
		operation{decrypts: true}.def("decrypt", "The inverse of encrypt."),
		operation{decrypts: true, orNull: true}.def("tryDecrypt", "As decrypt, but NULL where the key does not fit."),
		operation{mysql: true}.def("aes_encrypt_mysql", "As encrypt, but takes long keys and vectors as MySQL does."),
		operation{mysql: true, decrypts: true}.def("aes_decrypt_mysql", "The inverse of aes_encrypt_mysql."),
		{Names: "HMAC", Doc: "The code that authenticates a message, by a named hash and a key.", Arity: function.Arity{3, 3}, Flags: function.AnyCase | function.Secret, Bind: bindHMAC},
	}}
}

// An operation is one of the functions of AES.
type operation struct{ decrypts, orNull, mysql bool }

// The positions of the arguments after the mode.
const (
	textAt = iota + 1
	keyAt
	vectorAt
	authenticatedAt
)

func (o operation) def(name, doc string) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{3, 5 - int(textual.Flag(o.mysql))}, Flags: function.Secret, Bind: o.bind}
}

func (o operation) bind(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, textAt, keyAt, vectorAt, authenticatedAt)
	m, err := parseMode(b.ConstString(0))
	switch {
	case err != nil:
		return nil, err
	case o.mysql && (m.chaining == "ctr" || m.chaining == "gcm"):
		return nil, errors.New("MySQL has no such mode")
	case len(b.Args) > authenticatedAt && m.chaining != "gcm":
		return nil, errors.New("only GCM authenticates data")
	case len(b.Args) > vectorAt && m.chaining == "ecb" && !o.mysql:
		return nil, errors.New("ECB takes no initialization vector")
	}
	result := types.String
	if o.orNull {
		result = types.Nullable(result)
	}
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) { return o.run(m, in) }}, nil
}

func (o operation) run(m mode, in *function.Input) (vector.Vector, error) {
	texts, nulls, c := in.Strings(textAt), vector.Zeros[uint8](in.Arena, in.Rows), crypter{mode: m, mysql: o.mysql}
	optional := func(i, row int) []byte {
		if i >= len(in.Args) {
			return nil
		}
		return vector.StringAt(in.Args[i], row)
	}
	results, err := textual.TryBuild(in, len(texts.Data)+aes.BlockSize*in.Rows, func(dst []byte, row int) ([]byte, error) {
		if err := c.prepare(optional(keyAt, row), optional(vectorAt, row)); err != nil {
			return nil, err
		}
		if !o.decrypts {
			return c.encrypt(dst, texts.At(row), optional(authenticatedAt, row)), nil
		}
		longer, err := c.decrypt(dst, texts.At(row), optional(authenticatedAt, row))
		if o.orNull && errors.Is(err, errUndecryptable) {
			nulls[row] = 1
			return dst, nil
		}
		return longer, err
	})
	if o.orNull {
		return &vector.Nullable{Nulls: nulls, Values: results}, err
	}
	return results, err
}
