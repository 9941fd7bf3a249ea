package memory

// accountStep keeps the shared counters off the per-batch path. It is also about how much
// of each account goes uncounted, and a query may have thousands.
const accountStep = 16 << 10

// An Account holds the memory of one structure, or of several that end together. One goroutine
// uses it at a time, and it must not be copied once it is in use.
//
// Slices from a nil Account, or from one without a Budget, are ordinary and cost nothing.
type Account struct {
	Budget *Budget

	blocks   map[*byte]int // the size of each, by its first byte
	inBlocks int
	small    int   // bytes of the slices that are not blocks
	other    int   // bytes that only Resize has told of
	held     int64 // reserved for small and other
}

// Resize records the bytes that the structure now takes in all. Its slices from this account are
// counted already, so the call is needed only where it has memory from elsewhere too.
func (a *Account) Resize(bytes int) error {
	return a.settle(a.small, max(bytes-a.inBlocks-a.small, 0))
}

// Add counts more bytes on the heap, or fewer if it is negative. Like Make, it panics with ErrLimit.
func (a *Account) Add(bytes int) {
	if !a.pays() {
		return
	}
	if err := a.settle(max(a.small+bytes, 0), a.other); err != nil {
		panic(err)
	}
}

// settle records the bytes on the heap, if the budget has room for them.
func (a *Account) settle(small, other int) error {
	want := int64(small+other+accountStep/2) / accountStep * accountStep
	switch {
	case want > a.held:
		if err := a.Budget.Reserve(want - a.held); err != nil {
			return err
		}
	case want < a.held:
		a.Budget.Release(a.held - want)
	}
	a.small, a.other, a.held = small, other, want
	return nil
}

// Close gives back all that the account holds, which ends its slices. It can then be used anew.
func (a *Account) Close() {
	for first := range a.blocks {
		a.Budget.takeBack(first)
	}
	if a.held > 0 {
		a.Budget.Release(a.held)
	}
	*a = Account{Budget: a.Budget}
}

func (a *Account) pays() bool { return a != nil && a.Budget != nil }

func (a *Account) addBlock(first *byte, size int) {
	if a.blocks == nil {
		a.blocks = map[*byte]int{}
	}
	a.blocks[first] = size
	a.inBlocks += size
}

// remove forgets a slice. It returns the size of its block, or 0 if it has none.
func (a *Account) remove(first *byte, bytes int) int {
	if bytes >= LeastBlock/2 {
		if size, ok := a.blocks[first]; ok {
			delete(a.blocks, first)
			a.inBlocks -= size
			return size
		}
	}
	a.Add(-bytes)
	return 0
}
