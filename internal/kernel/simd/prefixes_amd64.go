//go:build !purego

package simd

func prefixesVector(words []uint64, offsets []int, data []byte, flip uint64) (done int) {
	if Current() < AVX2 {
		return 0
	}
	for done = len(words) &^ 3; done > 0 && offsets[done-1]+8 > len(data); {
		done -= 4
	}
	if done > 0 {
		prefixes(&words[0], &offsets[0], &data[0], done, flip)
	}
	return done
}

// prefixes takes a multiple of four strings, and reads eight bytes from the start of each.
//
//go:noescape
func prefixes(words *uint64, offsets *int, data *byte, n int, flip uint64)
