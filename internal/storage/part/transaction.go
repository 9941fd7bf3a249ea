package part

import (
	"math"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// TransactionFile is the one file of a part that changes after it is written.
const TransactionFile = "txn_version.txt"

// Visibility is what transactions have done with a part.
type Visibility uint8

// The states of a part. Only the first two belong to the table.
const (
	Untracked   Visibility = iota // no transaction has touched it
	Committed                     // a later transaction may remove it
	Uncommitted                   // pending or rolled back, so it covers nothing
	Removed
)

// Visibility reads the part's state from disk.
func (at Location) Visibility() (Visibility, error) {
	text, err := at.Dir.Join(TransactionFile).ReadFile(maxMetadata)
	if vfs.IsMissing(err) {
		return Untracked, nil
	}
	var state Visibility
	if err == nil {
		state, err = parseTransaction(string(text))
	}
	if err != nil {
		return state, &fileError{at.Table, at.Name, TransactionFile, err}
	}
	return state, nil
}

// parseTransaction reads lines of "key: value", of which later ones override earlier ones.
// A commit sequence number (csn) is missing or 0 until its transaction commits.
func parseTransaction(text string) (Visibility, error) {
	const (
		rolledBack    = math.MaxUint64
		noTransaction = "(1, 1, " // how the id begins for work done outside of transactions
	)
	if !strings.HasPrefix(text, "version: 1\n") || !strings.Contains(text, "\ncreation_tid: (") {
		return 0, errs.Corrupt("it begins with %.30q, which is no known format", text)
	}
	var created, removed uint64
	var outside bool
	for line := range strings.Lines(text) {
		var err error
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
		case "creation_tid":
			outside = strings.HasPrefix(value, noTransaction)
		case "creation_csn":
			created, err = strconv.ParseUint(value, 10, 64)
		case "removal_csn":
			removed, err = strconv.ParseUint(value, 10, 64)
		}
		if err != nil {
			return 0, errs.Corrupt("%.60q is malformed", line)
		}
	}
	switch {
	case created == rolledBack || created == 0 && !outside:
		return Uncommitted, nil
	case removed != 0 && removed != rolledBack:
		return Removed, nil
	}
	return Committed, nil
}
