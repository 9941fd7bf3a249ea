//go:build !(amd64 || arm64) || purego

package simd

func detect() Level { return Portable }

// Both amd64 and arm64 have these kernels. Elsewhere they leave all of their rows to the portable code.

func withinVector([]uint8, []byte, int, uint64, uint64, uint8) (done int)               { return }
func withinFloatsVector([]uint8, []byte, int, float64, float64, uint8) (done int)       { return }
func combineVector(_, _, _ []uint8, _, _, _ uint8) (done int)                           { return }
func countVector([]uint8) (count, done int)                                             { return }
func rowsVector([]uint32, []uint8) (count, done int)                                    { return }
func decodeStringsVector([]int, []byte, int, []byte, int) (rows, used int)              { return }
func nonEmptyVector([]uint8, []int) (done int)                                          { return }
func gatherVector([]int, []byte, int, []int, []byte, []uint32) (done int)               { return }
func indexVector([]byte, *Needle) (at int, found bool)                                  { return }
func compressVector([]byte, []byte, int, []uint8) (rowsRead, bytesWritten int, ok bool) { return }
