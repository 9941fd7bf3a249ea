package mergetreearrow_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/mergetreearrow"
)

func ExampleQuery() {
	db, err := sql.Open("mergetree", "../testdata/shop")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	records, err := mergetreearrow.Query(context.Background(), db, "SELECT count() FROM users WHERE id > ?", 0)
	if err != nil {
		log.Fatal(err)
	}
	defer records.Release()
	for records.Next() {
		fmt.Println(records.RecordBatch().Column(0).(*array.Uint64).Uint64Values())
	}
	if err := records.Err(); err != nil {
		log.Fatal(err)
	}
	// Output: [200]
}

func open(t *testing.T) *sql.DB {
	db, err := sql.Open("mergetree", "../testdata/shop")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func collect(t *testing.T, query string) (kept []arrow.RecordBatch, err error) {
	records, err := mergetreearrow.Query(t.Context(), open(t), query)
	if err != nil {
		return nil, err
	}
	defer records.Release()
	for records.Next() {
		kept = append(kept, records.RecordBatch())
	}
	return kept, records.Err()
}

func TestTypes(t *testing.T) {
	for value, want := range map[string]string{
		"number = 1 ? true : false":                        "bool [false true]",
		"toDateTime(number, 'Asia/Tokyo')":                 "timestamp[s, tz=Asia/Tokyo] [0 1]",
		"toDateTime64(nullIf(number, 0), 1, 'UTC')":        "timestamp[ms, tz=UTC] [(null) 1000]",
		"toDecimal32(-number, 2)":                          "decimal(9, 2) [0 -1]",
		"CAST(nullIf(number, 0), 'Nullable(Enum(''a''))')": `utf8 [(null) "a"]`,
		"range(number)":                                    "list<item: uint64> [[] [0]]",
		"NULL":                                             "null [(null) (null)]",
		"[]":                                               "list<item: null, nullable> [[] []]",
		"map('k', number)":                                 `map<utf8, uint64, items_non_nullable> [{["k"] [0]} {["k"] [1]}]`,
		"CAST(nullIf(number, 0), 'Variant(UInt64)')":       "dense_union<UInt64: type=uint64=0, NULL: type=null, nullable=1> [{NULL=<nil>} {UInt64=1}]",
	} {
		kept, err := collect(t, "SELECT "+value+" FROM numbers(2)")
		if err != nil {
			t.Fatalf("%s: %v", value, err)
		}
		column := kept[0].Column(0)
		if got := fmt.Sprint(column.DataType(), " ", column); got != want || array.ValidateFull(column) != nil {
			t.Errorf("%s: got %s, %v, want %s", value, got, array.ValidateFull(column), want)
		}
	}
}

func TestBatchesOutlastTheQuery(t *testing.T) {
	kept, err := collect(t, "SELECT toString(number) FROM numbers(50000) ORDER BY number")
	next := 0
	for _, record := range kept {
		column := record.Column(0).(*array.String)
		for i := range column.Len() {
			if column.Value(i) != fmt.Sprint(next) {
				t.Fatalf("row %d is %s", next, column.Value(i))
			}
			next++
		}
	}
	if err != nil || next != 50000 {
		t.Errorf("got %d rows, %v", next, err)
	}
}

func TestErrors(t *testing.T) {
	if _, err := collect(t, "SELECT 1::Dynamic"); !errors.Is(err, mergetree.ErrUnsupported) {
		t.Errorf("got %v for a Dynamic", err)
	}
	if _, err := collect(t, "SELECT toDateTime64('2299-01-01', 7, 'UTC')"); err == nil || !strings.Contains(err.Error(), "does not fit") {
		t.Errorf("got %v for an instant past nanoseconds", err)
	}
	if _, err := collect(t, "SELECT throwIf(number = 900000) FROM numbers(1000000)"); err == nil {
		t.Error("a late error was lost")
	}
}

func TestReleaseFreesTheConnection(t *testing.T) {
	db := open(t)
	records, err := mergetreearrow.Query(t.Context(), db, "SELECT number FROM system.numbers")
	if err != nil {
		t.Fatal(err)
	}
	if records.Release(); db.Stats().InUse != 0 || records.Schema().Field(0).Name != "number" {
		t.Errorf("%d connections are in use, and the schema is %v", db.Stats().InUse, records.Schema())
	}
}
