//go:build !(amd64 || arm64) || purego

package lz4

// Decode decodes every block. It returns the index of a malformed one, or -1.
func Decode(blocks []Block) (bad int) { return decodeWithLibrary(blocks) }
