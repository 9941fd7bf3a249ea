//go:build !amd64 || purego

package frame

import "github.com/go-faster/city"

func checksum(b []byte) city.U128 { return city.CH128(b) }
