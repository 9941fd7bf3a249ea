//go:build !purego

package simd

// headsAhead is how many rows early a head is prefetched.
const headsAhead = 16

func reachHeadsVector(mask []uint8, offsets []int, data []byte, flip uint8, heads []Head, which []uint32) (done int) {
	if level < AVX2 || len(mask) <= headsAhead || cap(data) < Slack {
		return 0
	}
	return reachHeads(mask[:len(mask)-headsAhead], &offsets[0], data, flip, heads, &which[0])
}

// reachHeads stops at a head that is out of range, or a string that has under Slack bytes from its
// start in the capacity of data. It reads headsAhead more of which.
//
//go:noescape
func reachHeads(mask []uint8, offsets *int, data []byte, flip uint8, heads []Head, which *uint32) int
