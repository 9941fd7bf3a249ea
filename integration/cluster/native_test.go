package cluster

import (
	"context"
	"fmt"
	"math/big"
	"net"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	client "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/shopspring/decimal"

	"github.com/mergetree/mergetree/native"
)

// conns are two of clickhouse-go's own connections to the same files. Theirs decodes ClickHouse's Native bytes.
type conns struct{ ours, theirs driver.Conn }

func startNative(t *testing.T, script string) conns {
	t.Helper()
	dsn, url := serve(t, script)
	opened := func(conn driver.Conn, err error) driver.Conn {
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	options := &client.Options{Protocol: client.HTTP, Addr: []string{strings.TrimPrefix(url, "http://")}}
	return conns{opened(native.Open(dsn)), opened(client.Open(options))}
}

type (
	label  string
	person struct {
		N uint8  `ch:"n" json:"n"`
		S string `ch:"s" json:"s"`
	}
)

// destinations are tried for every column, besides its scan type. Most columns refuse most of them.
var destinations = []reflect.Type{
	reflect.TypeFor[string](), reflect.TypeFor[*string](), reflect.TypeFor[int64](), reflect.TypeFor[[]byte](),
	reflect.TypeFor[[]label](), reflect.TypeFor[[]level](), reflect.TypeFor[[]*label](), reflect.TypeFor[[]any](),
	reflect.TypeFor[person](), reflect.TypeFor[[]person](), reflect.TypeFor[map[string]any](),
}

// scanAll returns a result's one column, and what each row gives for each destination: a value or a refusal.
func scanAll(ctx context.Context, conn driver.Conn, query string, args []any) (got []any, err error) {
	rows, err := conn.Query(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		c := rows.ColumnTypes()[0]
		got = append(got, fmt.Sprint(c.Name(), " ", c.DatabaseTypeName(), " ", c.Nullable(), " ", c.ScanType()))
		for _, destination := range append([]reflect.Type{c.ScanType()}, destinations...) {
			got = append(got, scanInto(rows, destination))
		}
	}
	return got, rows.Err()
}

func scanInto(rows driver.Rows, destination reflect.Type) (got any) {
	defer func() {
		if cause := recover(); cause != nil { // the client panics on some destinations
			got = fmt.Sprint(cause)
		}
	}()
	target := reflect.New(destination)
	if err := rows.Scan(target.Interface()); err != nil {
		message, _, _ := strings.Cut(err.Error(), " at path ") // the client meets a JSON value's paths in any order
		return message
	}
	return target.Elem().Interface()
}

func (c conns) agree(ctx context.Context, t *testing.T, query string, args ...any) {
	t.Helper()
	ours, ourErr := scanAll(ctx, c.ours, query, args)
	theirs, theirErr := scanAll(ctx, c.theirs, query, args)
	if ourErr != nil || theirErr != nil || len(ours) == 0 || len(ours) != len(theirs) {
		t.Errorf("%s %v: mergetree gave %d values, %v; ClickHouse %d, %v", query, args, len(ours), ourErr, len(theirs), theirErr)
		return
	}
	for i := range ours {
		if !reflect.DeepEqual(ours[i], theirs[i]) {
			t.Errorf("%s %v:\nmergetree  %#v\nClickHouse %#v", query, args, ours[i], theirs[i])
			return
		}
	}
}

// clientTypes are those that the database/sql driver gives other Go types for.
var clientTypes = [][2]string{
	{"Point", "(1, 2)"}, {"Ring", "[(1, 2)]"}, {"MultiPolygon", "[[[(1, 2), (3, 4)]]]"},
	{"LowCardinality(Nullable(String))", "'a'"}, {"SimpleAggregateFunction(max, Nullable(UInt8))", "1"},
	{"Variant(String, UInt8)", "7"}, {"Array(Variant(Array(Int8), LowCardinality(String)))", "['a', NULL, [1]]"},
	{"Dynamic", "[1, 2]"}, {"Array(Dynamic(max_types = 1))", "['a', NULL, 2.5, true]"}, {"Map(String, Dynamic)", "{'a': 1, 'b': 'x'}"},
	{"JSON", `'{"n": 1, "s": "a", "o": {"list": [1, null], "people": [{"n": 2}]}}'`},
	{"JSON(max_dynamic_paths = 1, s LowCardinality(String), n UInt8)", `'{"n": 1, "s": "a", "x": 1.5, "y": "2024-01-02"}'`},
	{"Array(JSON)", `['{"n": 1}', '{"s": "a"}']`},
}

func TestNativeScansEveryType(t *testing.T) {
	sendable := slices.DeleteFunc(slices.Clone(composites), func(c [2]string) bool { return strings.HasPrefix(c[0], "QBit") })
	script, count := everyType(slices.Concat(sendable, clientTypes))
	c := startNative(t, script)
	for i := range count {
		for _, id := range []int{1, 2} { // apart, since a JSON value lists the paths of its whole block
			c.agree(t.Context(), t, fmt.Sprintf("SELECT c%d FROM t WHERE id = ?", i), id)
		}
	}
	for _, computed := range []string{
		"NULL", "[]", "[NULL]", "INTERVAL 3 DAY", "'constant' FROM numbers(3)", "[]::Array(LowCardinality(String))",
		"toLowCardinality(toString(number % 300)) FROM numbers(600)", "if(number = 1, NULL, number)::Dynamic AS d FROM numbers(3)",
		`concat('{"k', number % 2, '": ', ['1', '"a"', '[2]'][number + 1], '}')::JSON AS j FROM numbers(3)`,
	} {
		c.agree(t.Context(), t, "SELECT "+computed)
	}
}

func TestNativeJSONAsText(t *testing.T) {
	c := startNative(t, "SET output_format_native_write_json_as_string = 1")
	ctx := client.Context(t.Context(), client.WithSettings(client.Settings{"output_format_native_write_json_as_string": true}))
	const query = `SELECT '{"a": {"b": 9007199254740993, "c": "x/y"}, "at": "2024-01-02 03:04:05"}'::JSON AS j`
	c.agree(ctx, t, query)
	var text string
	if err := c.ours.QueryRow(ctx, query).Scan(&text); err != nil || !strings.HasPrefix(text, `{"a":{"b":`) {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestNativeParameters(t *testing.T) {
	c := startNative(t, "")
	const awkward = "o'x\\\t\n\x00é\\N"
	for _, p := range []struct {
		typeName string
		value    any
	}{
		{"String", awkward}, {"String", ""}, {"String", nil}, {"Nullable(String)", nil}, {"Nullable(String)", `\N`},
		{"LowCardinality(String)", "a"}, {"FixedString(4)", "a\t"}, {"Enum8('o\\'x' = 1)", "o'x"},
		{"Int8", -1}, {"Nullable(UInt64)", uint64(1 << 63)}, {"Int256", big.NewInt(-5)}, {"Float64", 0.1}, {"Bool", true},
		{"Decimal(9, 2)", decimal.New(15, -1)}, {"UUID", token}, {"IPv4", net.IP{1, 2, 3, 4}}, {"Time", 90 * time.Minute},
		{"Date", "2024-01-02"}, {"DateTime", moment.Truncate(time.Second)}, {"DateTime", "2024-01-02 03:04:05"},
		{"DateTime64(3)", moment}, {"DateTime64(3)", moment.Truncate(time.Second)}, {"DateTime64(9, 'Asia/Tokyo')", moment},
		{"DateTime64(3)", moment.AddDate(-64, 0, 0)}, {"DateTime", time.Unix(86400, 0)}, {"DateTime64(3)", time.Unix(20240102, 0)},
		{"Array(String)", []string{awkward, ""}}, {"Array(Nullable(UInt8))", []*int{nil, new(1)}}, {"Array(String)", "['a']"},
		{"Array(DateTime64(3))", []time.Time{moment}}, {"Map(String, Bool)", map[string]bool{awkward: true}},
		{"Tuple(UInt8, String)", client.GroupSet{Value: args(1, awkward)}},
	} {
		c.agree(t.Context(), t, "SELECT {p:"+p.typeName+"} AS x", client.Named("p", p.value))
	}
	ctx := client.Context(t.Context(), client.WithParameters(client.Parameters{"s": `it's\ta \\ \x41`, "name": "number"}))
	c.agree(ctx, t, "SELECT concat({s:String}, {name:Identifier}) AS x FROM numbers(1)")
}

func TestNativeArguments(t *testing.T) {
	c := startNative(t, events)
	for condition, args := range map[string][]any{
		"id IN (?) AND '' != ?":    {[]int{1, 2}, "o'x"},
		"at = $1 OR price = $2":    {moment, 20.0},
		"token = @token":           {client.Named("token", token), client.Named("unused", 1)},
		"exactly = @at":            {client.DateNamed("at", moment, client.MilliSeconds)},
		"(id, kind) IN (?)":        {[]client.GroupSet{{Value: args(1, "open")}, {Value: args(2, "open")}}},
		`id = ? AND (1 \? 1 : 0)`:  {1},
		"map(id, 1) = ? OR id = ?": {map[uint32]uint8{1: 1}, big.NewInt(2)},
	} {
		c.agree(t.Context(), t, "SELECT id FROM events WHERE "+condition+" ORDER BY id", args...)
	}
}
