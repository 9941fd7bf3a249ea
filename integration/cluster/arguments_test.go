package cluster

import (
	"database/sql"
	"math"
	"math/big"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	client "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

const events = `CREATE TABLE events (
	id UInt32, kind Enum8('open' = 1, 'shut' = 2), price Decimal(9, 2), token UUID, address IPv4, day Date, at DateTime, exactly DateTime64(3)
) ORDER BY id;
INSERT INTO events VALUES
	(1, 'open', 1.5, ` + someUUID + `, '1.2.3.4', '2024-01-02', '2024-01-02 03:04:05', '2024-01-02 03:04:05.678'),
	(2, 'shut', 20, '00000000-0000-0000-0000-000000000002', '10.0.0.1', '2024-01-03', '2024-01-03 00:00:00', '2024-01-03 00:00:00')`

var (
	moment = time.Date(2024, 1, 2, 3, 4, 5, 678e6, time.UTC)
	token  = uuid.MustParse(someUUID[1 : len(someUUID)-1])
)

type level uint8

func args(list ...any) []any { return list }

func TestArgumentsActAsTheSameLiterals(t *testing.T) {
	d := start(t, "")
	for _, arg := range args(
		1, -1, 70000, uint64(math.MaxUint64), int64(math.MinInt64), true, new(7), (*int)(nil), nil, []byte(nil),
		float32(2), 2.0, 0.1, math.Inf(-1), math.NaN(), "o'x\\?", []byte("a\x00"),
		moment, &moment, 90*time.Minute, big.NewInt(-1), new(big.Int).Lsh(big.NewInt(1), 200),
		token, decimal.New(15, -1), sql.NullString{}, sql.NullInt64{Int64: 3, Valid: true},
		net.IP{1, 2, 3, 4}, netip.MustParseAddr("::1"), time.March,
		[]int{1, 300}, []string{}, [][]string{{"a"}}, []*int{nil, new(1)}, [2]int{1, 2}, map[string]int{"a": 1},
		client.GroupSet{Value: args(1, "a")}, client.ArraySet{1, 2},
	) {
		d.agree(t, "SELECT ? AS x", arg)
	}
}

func TestPlaceholders(t *testing.T) {
	d := start(t, events)
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	if err != nil {
		t.Fatal(err)
	}
	for condition, args := range map[string][]any{
		"id = ? /* ? */ AND '?' != ?":      {1, ""},
		"id = $2 AND $1 = $1":              {7, 2},
		"id = @id OR id + 1 = @id":         {sql.Named("id", 2)},
		"id = @n":                          {client.Named("n", 2)},
		"id IN ?":                          {[]int{2, 3}},
		"id IN (?)":                        {[]uint64{1}},
		"id IN (?) AND 1":                  {[]level{2}},
		"[id] IN (?)":                      {[][]uint8{{2}}},
		"1 ORDER BY ? DESC":                {1},
		"1 ORDER BY -? DESC":               {1},
		"1 ORDER BY ? DESC, id":            {1.0},
		"1 GROUP BY ? ORDER BY id":         {true},
		"1 LIMIT ? BY ?":                   {1, 1},
		"1 ORDER BY {n:UInt8} DESC, id":    {sql.Named("n", 1)},
		"id NOT IN (?)":                    {[]int{}},
		"(id, kind) IN (?)":                {[]client.GroupSet{{Value: args(1, "open")}, {Value: args(2, "open")}}},
		"id = ? AND kind = ?":              {"2", "shut"},
		"price = ? AND token = ?":          {decimal.New(15, -1), token},
		"address = ?":                      {net.IP{10, 0, 0, 1}},
		"day = ?":                          {moment.Truncate(24 * time.Hour)},
		"day > ?":                          {moment},
		"at = ?":                           {moment.In(tokyo)},
		"at IN ?":                          {[]time.Time{moment}},
		"exactly = @at":                    {client.DateNamed("at", moment, client.MilliSeconds)},
		"at = @at":                         {client.DateNamed("at", moment, client.Seconds)},
		"exactly > @at":                    {client.DateNamed("at", moment, client.Seconds)},
		"1 LIMIT ? OFFSET ?":               {1, 0},
		`id = ? AND (id = 1 \? 1 : 0)`:     {1},
		"id = {id:UInt32}":                 {sql.Named("id", 2)},
		"kind IN {kinds:Array(String)}":    {sql.Named("kinds", "['shut']")},
		"id IN {ids:Array(UInt8)}":         {sql.Named("ids", []int{1})},
		"{column:Identifier} = 2":          {sql.Named("column", "id")},
		"exactly = {at:DateTime64(3)}":     {sql.Named("at", moment)},
		"length({s:String}) = id + 2":      {sql.Named("s", "o'x")},
		"{n:Nullable(UInt8)} IS NULL":      {sql.Named("n", nil)},
		"{m:Map(String, UInt8)}['a'] = id": {sql.Named("m", map[string]int{"a": 2})},
	} {
		d.agree(t, "SELECT id FROM (SELECT * FROM events ORDER BY id) WHERE "+condition, args...)
	}
}

// In each of these clickhouse-go fails or is wrong.
func TestExceptionsAmongArguments(t *testing.T) {
	d := start(t, events)
	d.differ(t, []exception{
		{"SELECT 1-?", args(-1), "int16(2)", "uint8(1)"},
		{"SELECT count() FROM events WHERE exactly = ?", args(moment), "uint64(1)", "uint64(0)"},
		{"SELECT toYear(?)", args(moment.AddDate(-64, 0, 0)), "uint16(1960)", "uint16(1970)"},
		{"SELECT toHour(?)", args(moment.In(time.FixedZone("Custom", 3600))), "uint8(3)", fails("Cannot load time zone")},
		{"SELECT toString({day:Date})", args(sql.Named("day", moment)), "string(2024-01-02)", fails("BAD_QUERY_PARAMETER")},
		{"SELECT toSecond({at:DateTime})", args(sql.Named("at", moment)), "uint8(5)", fails("BAD_QUERY_PARAMETER")},
		{"SELECT {n:Int64}", args(sql.Named("n", sql.NullInt64{Int64: 3, Valid: true})), "int64(3)", fails("BAD_QUERY_PARAMETER")},
		{"SELECT ?", args([]sql.NullInt64{{Int64: 3, Valid: true}}), "[]uint8{uint8(3)}", fails("SYNTAX_ERROR")},
		{`SELECT concat('{"a":1}', ?)`, args("!"), `string({"a":1}!)`, fails("unsupported query parameter")},
		{"SELECT 2 IN (?)", args([]uint8{1, 2}), "uint8(1)", fails("TYPE_MISMATCH")},
		{"SELECT 49 IN (?)", args([]uint8{49}), fails("could be the text"), "uint8(0)"},
		{"SELECT ?", args(1, 2), fails("no placeholder"), "uint8(1)"},
		{"SELECT $1 ? 2 : 3", args(0), "uint8(3)", fails("mixed named")},
		{"SELECT ?", args(struct{ A int }{1}), fails("cannot be an argument"), fails("SYNTAX_ERROR")},
	})
	if got, err := observe(d.ours, "SELECT ?", (*uuid.UUID)(nil)); err != nil || got.values != "nil" {
		t.Errorf("a nil pointer to a Valuer gave %s, %v", got.values, err) // clickhouse-go panics
	}
	const query = "SELECT id FROM events"
	for db, works := range map[*sql.DB]bool{d.ours: true, d.theirs: false} {
		statement, err := db.Prepare(query)
		if err == nil {
			err = statement.QueryRow().Scan(new(int))
			statement.Close()
		}
		if works && err != nil || !works && (err == nil || !strings.Contains(err.Error(), "INSERT")) {
			t.Errorf("a prepared SELECT through %T gave %v", db.Driver(), err)
		}
	}
}

func TestContextParametersAreNotRead(t *testing.T) {
	d := start(t, "")
	ctx := client.Context(t.Context(), client.WithParameters(client.Parameters{"n": "3"}))
	var n int
	if err := d.theirs.QueryRowContext(ctx, "SELECT {n:UInt8}").Scan(&n); err != nil || n != 3 {
		t.Errorf("clickhouse-go gave %d, %v", n, err)
	}
	if err := d.ours.QueryRowContext(ctx, "SELECT {n:UInt8}").Scan(&n); err == nil || !strings.Contains(err.Error(), "no argument is named n") {
		t.Errorf("mergetree gave %d, %v", n, err)
	}
}
