package memory

import (
	"math/bits"
	"reflect"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory/offheap"
)

// LeastBlock is the size from which a slice without pointers gets a block of its own.
const LeastBlock = 64 << 10

// largestSlice stops a runaway size where there is no limit, before the runtime would abort the process.
const largestSlice = 1 << 40

// Make returns n zero values, which last until they are freed or the account is closed.
//
// Going over the budget panics with ErrLimit, which errs.Guard returns as an error:
// the alternative is an error result on every append.
func Make[T any](a *Account, n int) []T { return allocate[T](a, n, true) }

// Alloc is Make for values with arbitrary contents.
func Alloc[T any](a *Account, n int) []T { return allocate[T](a, n, false) }

// Grow makes room for n more values in a slice from the account. If the values move, the old
// slice is freed, and every view of it with it.
func Grow[T any](a *Account, values []T, n int) []T {
	if n <= cap(values)-len(values) {
		return values
	}
	return grow(a, values, n)
}

// Resized returns a slice from the account at a new length. Values that it gains are zero.
func Resized[T any](a *Account, values []T, n int) []T {
	if n <= len(values) {
		return values[:n]
	}
	grown := Grow(a, values, n-len(values))[:n]
	clear(grown[len(values):])
	return grown
}

// Free gives back a slice from the account. It may have any length, but not another start.
func Free[T any](a *Account, values []T) {
	if !a.pays() || cap(values) == 0 {
		return
	}
	if first := firstByte(values); a.remove(first, cap(values)*sizeOf[T]()) > 0 {
		a.Budget.takeBack(first)
	}
}

// IsBlock reports whether a slice is one of the account's large ones.
func IsBlock[T any](a *Account, values []T) bool {
	return a.pays() && cap(values) > 0 && a.blocks[firstByte(values)] > 0
}

// Move hands a slice from one account to another of the same budget.
func Move[T any](to, from *Account, values []T) {
	if to == from || !from.pays() || cap(values) == 0 {
		return
	}
	first, bytes := firstByte(values), cap(values)*sizeOf[T]()
	if size := from.remove(first, bytes); size > 0 {
		to.addBlock(first, size)
	} else {
		to.Add(bytes)
	}
}

// grow goes to the next power of two, where append would add a quarter and so copy a large column
// five times over. Near the limit it settles for less.
func grow[T any](a *Account, values []T, n int) []T {
	size, need := sizeOf[T](), len(values)+n
	checkSize(need, size)
	want := need
	if cap(values) > 1 {
		want = 1 << bits.Len(uint(need*size-1)) / size
	}
	if a.pays() && want*size > offheap.HugePage {
		affordable := int(min(a.Budget.Room()/4*3/int64(size), int64(want)))
		want = max(affordable, min(need+need/8, want))
	}
	grown := Alloc[T](a, want)[:len(values)]
	copy(grown, values)
	Free(a, values)
	return grown
}

func allocate[T any](a *Account, n int, zeroed bool) []T {
	size := sizeOf[T]()
	checkSize(n, size)
	if !a.pays() {
		return make([]T, n)
	}
	if n*size < LeastBlock || !fitsBlock[T]() {
		a.Add(n * size)
		return make([]T, n)
	}
	block, err := a.Budget.lend(offheap.SizeFor(n*size), zeroed)
	if err != nil {
		panic(err)
	}
	a.addBlock(&block[0], len(block))
	return valuesIn[T](block)[:n]
}

func checkSize(n, size int) {
	if n < 0 || int64(n) > largestSlice/int64(size) {
		panic(errs.Limit("%d values of %d bytes are too many to hold", n, size))
	}
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }
