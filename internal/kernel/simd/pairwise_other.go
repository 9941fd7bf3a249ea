//go:build !amd64 || purego

package simd

func pairwiseVector[T uint64 | float64](_, _, _ []T, _ Operation) (done int) { return }
