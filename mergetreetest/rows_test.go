package mergetreetest_test

import (
	"database/sql"
	"encoding/json"
	"math/big"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/mergetree/mergetree/mergetreetest"
)

func TestGoValues(t *testing.T) {
	moment := time.Date(2025, 1, 2, 3, 4, 5, 678900000, time.FixedZone("", 9*3600))
	type point struct{ Y, X int }
	for _, c := range []struct {
		typ   string
		value any
		want  string
	}{
		{"Bool", true, "true"},
		{"UInt64", uint64(1<<64 - 1), "18446744073709551615"},
		{"Int256", new(big.Int).Lsh(big.NewInt(-1), 200), "-1606938044258990275541962092341162602522202993782792835301376"},
		{"Float32", float32(0.1), "0.1"},
		{"Int32", 3.0, "3"},
		{"Decimal(9, 2)", 0.29, "0.29"},
		{"Decimal(38, 20)", decimal.RequireFromString("0.12345678901234567891"), "0.12345678901234567891"},
		{"Date", moment, "2025-01-02"},
		{"DateTime", &moment, "2025-01-01 18:04:05"},
		{"DateTime", time.Time{}, "1970-01-01 00:00:00"},
		{"Nullable(DateTime64(3))", sql.NullTime{Time: moment, Valid: true}, "2025-01-01 18:04:05.678"},
		{"DateTime64(6)", time.Unix(-1, 500000000), "1969-12-31 23:59:59.500000"},
		{"Time64(3)", 90*time.Minute + time.Millisecond, "01:30:00.001"},
		{"Int64", time.Second, "1000000000"},
		{"Enum8('Sunday' = 7, 'Monday' = 1)", time.Sunday, "Sunday"},
		{"Enum8('sun' = 0, 'mon' = 1)", time.Monday, "mon"},
		{"UUID", uuid.MustParse("00112233-4455-6677-8899-aabbccddeeff"), "00112233-4455-6677-8899-aabbccddeeff"},
		{"IPv4", net.IPv4(1, 2, 3, 4), "1.2.3.4"},
		{"IPv6", netip.MustParseAddr("2001:db8::1"), "2001:db8::1"},
		{"String", &url.URL{Path: "/a b"}, "/a%20b"},
		{"String", []byte("bytes"), "bytes"},
		{"FixedString(2)", [2]byte{'o', 'k'}, "ok"},
		{"Nullable(String)", (*string)(nil), "NULL"},
		{"String DEFAULT 'unset'", nil, "unset"},
		{"Array(UInt8)", []byte{1, 2}, "[1,2]"},
		{"Array(Nullable(Decimal(9, 2)))", []*float64{new(0.29), nil}, "[0.29,NULL]"},
		{"Map(UInt8, Array(Date))", map[uint8][]time.Time{10: {moment}, 9: nil}, "{9:[],10:['2025-01-02']}"},
		{"Tuple(x UInt8, y UInt8)", point{Y: 1, X: 2}, "(2,1)"},
		{"Point", point{1, 2}, "(1,2)"},
		{"Tuple(UInt8, String)", []any{1, "a"}, "(1,'a')"},
		{"JSON", map[string]any{"a": map[string]int{"b": 1}}, `{"a":{"b":1}}`},
		{"JSON", json.RawMessage(`{"a": "b"}`), `{"a":"b"}`},
		{"Dynamic", []float64{1, 2.5}, "[1,2.5]"},
		{"Variant(String, UInt8)", 7, "7"},
	} {
		t.Run(c.typ, func(t *testing.T) {
			db := mergetreetest.Open(t, "CREATE TABLE t (c "+c.typ+")", mergetreetest.Rows("t", [][]any{{c.value}}))
			expect(t, db, "SELECT ifNull(toString(c), 'NULL') FROM t", c.want)
		})
	}
}

func TestFieldsFindTheirColumns(t *testing.T) {
	type base struct{ ID, Hidden int }
	type row struct {
		base
		Hidden   int
		UserName string
		Both     string `ch:"by_ch" db:"by_db"`
		Tagged   string `db:"by_db,omitempty"`
		ItemsSKU []string
		Raw      string
		Left     string `ch:"-"`
		private  string //nolint:unused // it is there to be passed over
	}
	db := mergetreetest.Open(t, `CREATE DATABASE shop;
		CREATE TABLE shop.t (id UInt8, hidden UInt8, user_name String, by_ch String, by_db String, items Nested(sku String, n UInt8),
			raw String EPHEMERAL, shout String DEFAULT upper(raw)) ORDER BY id`,
		mergetreetest.Rows("shop.t", []*row{{base{1, 2}, 3, "ann", "c", "d", []string{"s"}, "hey", "left", "private"}}),
		mergetreetest.Rows("shop.t", []map[string]any{{"id": 3, "shout": "given"}, {"id": 2}}),
		mergetreetest.Rows("shop.t", []row{}))
	expect(t, db, "SELECT toString((_part, *)) FROM t ORDER BY id",
		"('all_1_1_0',1,3,'ann','c','d',['s'],[0],'HEY') ('all_2_2_0',2,0,'','','',[],[],'') ('all_2_2_0',3,0,'','','',[],[],'given')")
}

func TestBadRowsFailWithTheirPlace(t *testing.T) {
	type misspelt struct{ Totl int }
	for want, option := range map[string]mergetreetest.Option{
		"row 2, column total: 256 does not fit UInt8": mergetreetest.Rows("t", []struct{ Total int }{{1}, {256}}),
		"-1 does not fit UInt8":                       mergetreetest.Rows("t", []struct{ Total int }{{-1}}),
		"1.5 does not fit UInt8":                      mergetreetest.Rows("t", []struct{ Total float64 }{{1.5}}),
		"does not fit DateTime":                       mergetreetest.Rows("t", []struct{ At time.Time }{{time.Unix(-1, 0)}}),
		"field Totl of":                               mergetreetest.Rows("t", []misspelt{{1}}),
		`unknown column "totl"`:                       mergetreetest.Rows("t", []map[string]int{{"totl": 1}}),
		"it has 1 values, and 2 are needed":           mergetreetest.Rows("t", [][]int{{1}}),
		"row 1: it is nil":                            mergetreetest.Rows("t", []*misspelt{nil}),
		"is no struct":                                mergetreetest.Rows("t", []int{1}),
		"chan int":                                    mergetreetest.Rows("t", [][]any{{make(chan int), 0}}),
		`rows for u: unknown table`:                   mergetreetest.Rows("u", []misspelt{}),
	} {
		got := failureOf(func(t testing.TB) { mergetreetest.Dir(t, "CREATE TABLE t (total UInt8, at DateTime)", option) })
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
