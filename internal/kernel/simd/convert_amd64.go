//go:build !purego

package simd

// A conversion reads size bytes, which are a multiple of 32 values, and touches nothing past them.
type conversion func(dst, src *byte, size int)

// The conversions of integers, by the narrower width and then the wider.
var (
	zeroExtensions = [5][9]conversion{
		1: {2: zeroExtend8to16, 4: zeroExtend8to32, 8: zeroExtend8to64},
		2: {4: zeroExtend16to32, 8: zeroExtend16to64},
		4: {8: zeroExtend32to64},
	}
	signExtensions = [5][9]conversion{
		1: {2: signExtend8to16, 4: signExtend8to32, 8: signExtend8to64},
		2: {4: signExtend16to32, 8: signExtend16to64},
		4: {8: signExtend32to64},
	}
	narrowings = [5][9]conversion{
		1: {2: narrow16to8, 4: narrow32to8, 8: narrow64to8},
		2: {4: narrow32to16, 8: narrow64to16},
		4: {8: narrow64to32},
	}
)

func resizeVector(dst, src []byte, width int, from lane) (done int) {
	switch {
	case width == from.width:
		return copy(dst, src) / width
	case width > from.width && from.sign == 0:
		return zeroExtensions[from.width][width].run(dst, src, from.width)
	case width > from.width:
		return signExtensions[from.width][width].run(dst, src, from.width)
	case level >= AVX512:
		return narrowings[width][from.width].run(dst, src, from.width)
	}
	return 0
}

// The conversions to float64, by width.
var (
	unsignedToFloat = [9]conversion{1: uint8ToFloat, 2: uint16ToFloat, 4: uint32ToFloat, 8: uint64ToFloat}
	signedToFloat   = [9]conversion{1: int8ToFloat, 2: int16ToFloat, 4: int32ToFloat, 8: int64ToFloat}
)

func toFloatsVector(dst, src []byte, from lane) (done int) {
	switch fitsInt32 := from.width < 4 || from.sign == 1<<31; {
	case !fitsInt32 && level < AVX512:
		return 0
	case from.sign == 0:
		return unsignedToFloat[from.width].run(dst, src, from.width)
	}
	return signedToFloat[from.width].run(dst, src, from.width)
}

func (c conversion) run(dst, src []byte, width int) (done int) {
	if done = whole(len(src)/width, 32); done > 0 {
		c(&dst[0], &src[0], done*width)
	}
	return done
}

func zeroExtend8to16(dst, src *byte, size int)
func signExtend8to16(dst, src *byte, size int)
func narrow16to8(dst, src *byte, size int)
func zeroExtend8to32(dst, src *byte, size int)
func signExtend8to32(dst, src *byte, size int)
func narrow32to8(dst, src *byte, size int)
func zeroExtend8to64(dst, src *byte, size int)
func signExtend8to64(dst, src *byte, size int)
func narrow64to8(dst, src *byte, size int)
func zeroExtend16to32(dst, src *byte, size int)
func signExtend16to32(dst, src *byte, size int)
func narrow32to16(dst, src *byte, size int)
func zeroExtend16to64(dst, src *byte, size int)
func signExtend16to64(dst, src *byte, size int)
func narrow64to16(dst, src *byte, size int)
func zeroExtend32to64(dst, src *byte, size int)
func signExtend32to64(dst, src *byte, size int)
func narrow64to32(dst, src *byte, size int)
func uint8ToFloat(dst, src *byte, size int)
func int8ToFloat(dst, src *byte, size int)
func uint16ToFloat(dst, src *byte, size int)
func int16ToFloat(dst, src *byte, size int)
func int32ToFloat(dst, src *byte, size int)
func uint32ToFloat(dst, src *byte, size int)
func int64ToFloat(dst, src *byte, size int)
func uint64ToFloat(dst, src *byte, size int)
