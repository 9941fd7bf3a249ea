package part

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// TransactionFile is the one file of a part that changes after it is written. Each version is
// written as TransactionTempFile first, and a part that has only that counts as rolled back.
const (
	TransactionFile     = "txn_version.txt"
	TransactionTempFile = TransactionFile + ".tmp"
)

// Transactions are those that created and removed a part. The zero value is for a part that none has touched.
type Transactions struct{ Creation, Removal Transaction }

// A Transaction is what one part records of it.
type Transaction struct {
	ID string // empty if there is none
	// Committed may lag behind the transaction's other parts, since each is told in turn.
	Committed bool
}

// RolledBack stands for any transaction that will never commit.
var RolledBack = Transaction{ID: "rolled back"}

// Transactions reads the part's TransactionFile.
func (at Location) Transactions(ctx context.Context) (Transactions, error) {
	var found Transactions
	text, err := at.Dir.Join(TransactionFile).ReadFile(ctx, maxMetadata)
	if err == nil {
		found, err = parseTransactions(string(text))
	}
	if err != nil {
		return found, &fileError{at.Table, at.Name, TransactionFile, err}
	}
	return found, nil
}

// parseTransactions reads lines of "key: value", of which later ones override earlier ones.
// A commit sequence number (csn) is missing or 0 until its transaction commits.
func parseTransactions(text string) (found Transactions, err error) {
	if !strings.HasPrefix(text, "version: 1\n") || !strings.Contains(text, "\ncreation_tid: (") {
		return found, errs.Corrupt("it begins with %.30q, which is no known format", text)
	}
	for line := range strings.Lines(text) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
		case "creation_tid":
			found.Creation.setID(value)
		case "removal_tid":
			found.Removal.setID(value)
		case "creation_csn":
			err = found.Creation.setSequenceNumber(value)
		case "removal_csn":
			err = found.Removal.setSequenceNumber(value)
		}
		if err != nil {
			return found, errs.Corrupt("%.60q is malformed", line)
		}
	}
	return found, nil
}

func (t *Transaction) setID(id string) {
	const none, outside = "(0, 0, ", "(1, 1, " // the second is for work done without a transaction
	if strings.HasPrefix(id, none) {
		*t = Transaction{}
		return
	}
	t.ID, t.Committed = id, t.Committed || strings.HasPrefix(id, outside)
}

func (t *Transaction) setSequenceNumber(digits string) error {
	const rolledBack = math.MaxUint64
	number, err := strconv.ParseUint(digits, 10, 64)
	switch number {
	case 0:
	case rolledBack:
		*t = RolledBack
	default:
		t.Committed = true
	}
	return err
}
