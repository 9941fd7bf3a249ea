package mergetree_test

import (
	"database/sql"
	"fmt"
	"math/big"
	"net"
	"reflect"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

const someUUID = "00112233-4455-6677-8899-aabbccddeeff"

func TestGoValues(t *testing.T) {
	db := open(t, shop)
	for _, c := range []struct {
		expression string
		want       any
		scanType   string
	}{
		{"toInt8(-1)", int8(-1), "int8"},
		{"1 = 1", uint8(1), "uint8"},
		{"toUInt64(18446744073709551615)", uint64(1<<64 - 1), "uint64"},
		{"toInt128(-5)", *big.NewInt(-5), "*big.Int"},
		{"toNullable(toUInt256(5))", *big.NewInt(5), "*big.Int"},
		{"arrayReduce('sumState', [1, 2])", []byte{3, 0, 0, 0, 0, 0, 0, 0}, "[]uint8"},
		{"[defaultValueOfTypeName('AggregateFunction(count)')]", [][]byte{{0}}, "[][]uint8"},
		{"toBFloat16(1.5)", float32(1.5), "float32"},
		{"true", true, "bool"},
		{"toFixedString('a', 2)", "a\x00", "string"},
		{"CAST('b', 'Enum8(''b'' = 2)')", "b", "string"},
		{"toDecimal32('1.50', 2)", "1.5", "decimal.Decimal"},
		{"toUUID('" + someUUID + "')", someUUID, "uuid.UUID"},
		{"toDate32('1950-02-03')", time.Date(1950, 2, 3, 0, 0, 0, 0, time.UTC), "time.Time"},
		{"toDateTime64('2299-01-02 03:04:05.678', 3)", time.Date(2299, 1, 2, 3, 4, 5, 678e6, time.UTC), "time.Time"},
		{"CAST('-01:30:00', 'Time')", -90 * time.Minute, "time.Duration"},
		{"toIPv4('1.2.3.4')", net.IP{1, 2, 3, 4}, "net.IP"},
		{"toIPv6('2001:db8::1')", net.ParseIP("2001:db8::1"), "net.IP"},
		{"INTERVAL 3 DAY", "3 Days", "string"},
		{"NULL", nil, "*interface {}"},
		{"CAST(NULL, 'LowCardinality(Nullable(String))')", nil, "*string"},
		{"CAST('a', 'LowCardinality(Nullable(String))')", "a", "*string"},
		{"[]", []*any{}, "[]*interface {}"},
		{"['a', NULL]", []*string{new("a"), nil}, "[]*string"},
		{"[toUUID('" + someUUID + "')]", []uuid.UUID{uuid.MustParse(someUUID)}, "[]uuid.UUID"},
		{"[toDecimal32('1.5', 1)]", []decimal.Decimal{decimal.New(15, -1)}, "[]decimal.Decimal"},
		{"map('a', [1], 'a', [2])", map[string][]uint8{"a": {2}}, "map[string][]uint8"},
		{"map(toIPv4('1.2.3.4'), 1)", map[string]uint8{"1.2.3.4": 1}, "map[string]uint8"},
		{"(toInt128(1), CAST(NULL, 'Nullable(UInt8)'))", []any{big.NewInt(1), (*uint8)(nil)}, "[]interface {}"},
		{"tuple()", []any{}, "[]interface {}"},
		{"CAST((1, 'a'), 'Tuple(n UInt8, s String)')", map[string]any{"n": uint8(1), "s": "a"}, "map[string]interface {}"},
		{"CAST((1, 2), 'Point')", [2]float64{1, 2}, "[2]float64"},
		{"CAST('a', 'Variant(String, UInt8)')", "a", "interface {}"},
		{`CAST('{"a": {"b": 1}}', 'JSON')`, map[string]any{"a.b": int64(1)}, "map[string]interface {}"},
	} {
		query := "SELECT " + c.expression
		if got := one[any](t, db, query); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %#v, want %#v", query, got, c.want)
		}
		scanType := columnTypes(t, db, query)[0].ScanType()
		if err := db.QueryRow(query).Scan(reflect.New(scanType).Interface()); err != nil || scanType.String() != c.scanType {
			t.Errorf("%s: scanning into %s gave %v, want %s to work", query, scanType, err, c.scanType)
		}
	}
}

func columnTypes(t *testing.T, db *sql.DB, query string) []*sql.ColumnType {
	t.Helper()
	rows, err := db.Query(query)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		t.Fatal(err)
	}
	return columns
}

func TestColumnMetadata(t *testing.T) {
	want := []string{
		"total Nullable(Decimal(12, 2)) true 12 2 true", "channel LowCardinality(String) false 0 0 false", "at Array(DateTime64(3)) false 3 0 true",
		"totals Array(Nullable(Decimal(12, 2))) false 0 0 false",
	}
	for i, column := range columnTypes(t, open(t, shop), "SELECT toNullable(total) AS total, channel, [toDateTime64(0, 3)] AS at, [total] AS totals FROM orders") {
		nullable, _ := column.Nullable()
		precision, scale, ok := column.DecimalSize()
		if got := fmt.Sprintln(column.Name(), column.DatabaseTypeName(), nullable, precision, scale, ok); got != want[i]+"\n" {
			t.Errorf("got %s, want %s", got, want[i])
		}
	}
}

func TestWidenIntegers(t *testing.T) {
	if got := one[any](t, open(t, shop+"?widen_integers=1"), "SELECT max(quantity) FROM orders"); got != int64(5) {
		t.Errorf("got %#v", got)
	}
}

func TestScannedValuesStayValid(t *testing.T) {
	rows, err := open(t, shop).Query("SELECT number, toString(number) FROM numbers(50000)")
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	var kept [][2]any
	for row := [2]any{}; rows.Next(); kept = append(kept, row) {
		if err := rows.Scan(&row[0], &row[1]); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 50000 {
		if kept[i] != [2]any{uint64(i), fmt.Sprint(i)} {
			t.Fatalf("row %d is now %v", i, kept[i])
		}
	}
}

func TestColumnsThatCanBeNullSaySo(t *testing.T) {
	db := open(t, shop)
	for name, want := range map[string]bool{
		"Variant(String, UInt8)": true, "Dynamic": true, "Geometry": true, "LowCardinality(Nullable(String))": true,
		"SimpleAggregateFunction(any, Nullable(UInt8))": true, "Array(Dynamic)": false, "JSON": false,
	} {
		query := "SELECT defaultValueOfTypeName('" + name + "')"
		if nullable, ok := columnTypes(t, db, query)[0].Nullable(); !ok || nullable != want || nullable != (one[any](t, db, query) == nil) {
			t.Errorf("%s: got %v, %v", name, nullable, ok)
		}
	}
}
