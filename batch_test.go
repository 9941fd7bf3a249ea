package mergetree_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"testing"

	"github.com/mergetree/mergetree"
)

func ExampleBatches() {
	db, err := sql.Open("mergetree", "testdata/shop")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	longest := 0
	for batch, err := range mergetree.Batches(context.Background(), db, "SELECT email FROM users WHERE id > ?", 10) {
		if err != nil {
			log.Fatal(err)
		}
		emails, err := mergetree.Column[string](batch, 0)
		if err != nil {
			log.Fatal(err)
		}
		for _, email := range emails {
			longest = max(longest, len(email))
		}
	}
	fmt.Println(longest)
	// Output: 20
}

func TestBatchesGiveEveryRowInItsType(t *testing.T) {
	next := uint64(0)
	for batch, err := range mergetree.Batches(t.Context(), open(t, shop), "SELECT number, nullIf(toString(number), '7') AS text, [number] FROM numbers(20000)") {
		if err != nil {
			t.Fatal(err)
		}
		numbers, _ := mergetree.Column[uint64](batch, 0)
		texts, _ := mergetree.Column[string](batch, 1)
		arrays, _ := mergetree.Column[any](batch, 2)
		for i := range batch.Len() {
			null := batch.Nulls(1)[i]
			if numbers[i] != next || null != (next == 7) || !null && texts[i] != fmt.Sprint(next) || arrays[i].([]uint64)[0] != next {
				t.Fatalf("row %d: got %d, %q, %v, %v", next, numbers[i], texts[i], null, arrays[i])
			}
			next++
		}
		_, err = mergetree.Column[int](batch, 1)
		wantError(t, err, "column text is a []string, not a []int")
	}
	if next != 20000 {
		t.Errorf("got %d rows", next)
	}
}

func TestBatchesEndWithALateError(t *testing.T) {
	var last error
	for _, last = range mergetree.Batches(t.Context(), open(t, shop), "SELECT throwIf(number = 15000, 'late') FROM numbers(20000)") {
	}
	wantError(t, last, "late")
}
