//go:build !amd64 || purego

package simd

func resizeVector([]byte, []byte, int, lane) (done int) { return }
func toFloatsVector([]byte, []byte, lane) (done int)    { return }
