package mergetree_test

import (
	"database/sql"
	"errors"
	"math"
	"math/big"
	"net"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/mergetree/mergetree"
)

// GroupSet has the shape of clickhouse-go's type of that name.
type GroupSet struct{ Value []any }

// NamedDateValue has the shape of what clickhouse.DateNamed makes. Its scale counts in steps of three digits.
type NamedDateValue struct {
	Name  string
	Value time.Time
	Scale uint8
}

type level uint8

var moment = time.Date(2024, 1, 2, 12, 4, 5, 678e6, time.FixedZone("Custom", 9*3600))

func TestArgumentsActAsLiterals(t *testing.T) {
	db := open(t, shop)
	for _, c := range []struct {
		arg  any
		want string
	}{
		{1, "UInt8 1"}, {-1, "Int8 -1"}, {uint64(math.MaxUint64), "UInt64 18446744073709551615"}, {true, "UInt8 1"},
		{float32(2), "Float32 2"}, {2.0, "Float64 2"}, {math.Inf(-1), "Float64 -inf"}, {math.Inf(1), "Float64 inf"}, {math.NaN(), "Float64 nan"},
		{"o'x\\", "String o'x\\"}, {[]byte("a"), "String a"}, {new(new(7)), "UInt8 7"},
		{nil, "Nullable(Nothing) NULL"}, {[]byte(nil), "Nullable(Nothing) NULL"}, {(*uuid.UUID)(nil), "Nullable(Nothing) NULL"},
		{decimal.New(15, -1), "String 1.5"}, {net.IP{1, 2, 3, 4}, "String 1.2.3.4"}, {90 * time.Minute, "String 01:30:00"},
		{moment, "DateTime 2024-01-02 03:04:05"}, {time.Date(1960, 1, 1, 0, 0, 0, 0, time.UTC), "DateTime64(0) 1960-01-01 00:00:00"},
		{big.NewInt(-1), "Int128 -1"}, {new(big.Int).Lsh(big.NewInt(1), 127), "UInt128 170141183460469231731687303715884105728"},
		{[]int{1, 300}, "Array(UInt16) [1,300]"}, {[]sql.NullString{{}, {String: "a", Valid: true}}, "Array(Nullable(String)) [NULL,'a']"},
		{map[string]int{"b": 2, "a": 1}, "Map(String, UInt8) {'a':1,'b':2}"}, {GroupSet{[]any{1, "a"}}, "Tuple(UInt8, String) (1,'a')"},
	} {
		if got := one[string](t, db, "SELECT concat(toTypeName($1), ' ', ifNull(toString($1), 'NULL'))", c.arg); got != c.want {
			t.Errorf("%#v: got %s, want %s", c.arg, got, c.want)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	db := open(t, shop)
	many := make([]int, 100_000)
	for i := range many {
		many[i] = 2 * i
	}
	const milli = "materialize(toDateTime64('2024-01-02 03:04:05.678', 3))"
	for _, c := range []struct {
		query string
		args  []any
		want  string
	}{
		{"SELECT 1-?", []any{-1}, "2"},
		{"SELECT concat('?', ?) /* ? */ AS `?`", []any{"a"}, "?a"},
		{"SELECT 1 ? 2 : 3", nil, "2"},
		{"SELECT $2 ? $1 : $2", []any{7, 1}, "7"},
		{"SELECT @a + @a", []any{sql.Named("a", 2)}, "4"},
		{"SELECT {list:Array(String)}[1]", []any{sql.Named("list", "['x']")}, "x"},
		{"SELECT {m:Map(String, UInt8)}['a']", []any{sql.Named("m", "{'a': 7}")}, "7"},
		{"SELECT toDateTime(20240102) IN {at:Array(DateTime)}", []any{sql.Named("at", "['20240102']")}, "1"},
		{"SELECT toString({at:DateTime64(3)})", []any{sql.Named("at", "-315521754.322")}, "1960-01-02 03:04:05.678"},
		{"SELECT toString({at:DateTime})", []any{sql.Named("at", "2024-01-02T03:04:05Z")}, "2024-01-02 03:04:05"},
		{"SELECT toString({day:Date})", []any{sql.Named("day", moment)}, "2024-01-02"},
		{"SELECT toString({at:DateTime})", []any{sql.Named("at", moment)}, "2024-01-02 03:04:05"},
		{"SELECT max({c:Identifier}) FROM {t:Identifier}", []any{sql.Named("c", "id"), sql.Named("t", "users")}, "200"},
		{"SELECT id FROM users ORDER BY id LIMIT ? OFFSET ?", []any{1, 4}, "5"},
		{"SELECT count() FROM users WHERE id IN ?", []any{[]int{1, 2, -1}}, "2"},
		{"SELECT count() FROM users WHERE id IN (?)", []any{many}, "100"},
		{"SELECT count() FROM users WHERE id IN (?)", []any{[]int(nil)}, "0"},
		{"SELECT count() FROM users WHERE (id, email) IN (?)", []any{[]GroupSet{{[]any{1, "user_1@example.com"}}, {[]any{2, ""}}}}, "1"},
		{"SELECT count() FROM users WHERE id IN (?)", []any{[]uint8{1, 2, 250}}, "2"},
		{"SELECT count() FROM users WHERE id NOT IN ?", []any{[]uint8{}}, "200"},
		{"SELECT count() FROM users WHERE id IN ?", []any{[]level{49, 50}}, "2"},
		{"SELECT count() FROM users WHERE toNullable(id / 1) IN ?", []any{sql.RawBytes{7}}, "1"},
		{"SELECT count() FROM users WHERE [id] IN (?)", []any{[][]uint8{{1}, {2, 3}}}, "1"},
		{"SELECT count() FROM users WHERE email IN (?)", []any{[]byte("user_1@example.com")}, "1"},
		{"SELECT count() FROM users WHERE email IN (?)", []any{[][]byte{[]byte("user_1@example.com")}}, "1"},
		{"SELECT true IN (?)", []any{[]uint8{1}}, "1"},
		{"SELECT 'b'::Enum('a' = 1, 'b' = 2) IN (?) AND 'b'::Enum('b' = 2) IN (?)", []any{[]uint8{2}, []byte("b")}, "1"},
		{"SELECT toDate('2024-01-02') IN (?)", []any{[]byte("2024-01-02")}, "1"},
		{"SELECT id FROM users ORDER BY ? DESC LIMIT 1", []any{1}, "200"},
		{"SELECT id FROM users ORDER BY -@n AS k DESC LIMIT 1", []any{sql.Named("n", 1)}, "200"},
		{"SELECT id FROM users ORDER BY {n:UInt8} DESC, id LIMIT 1", []any{sql.Named("n", 1)}, "1"},
		{"SELECT count() FROM (SELECT id % 3 FROM users GROUP BY $1)", []any{1}, "3"},
		{"SELECT count() FROM (SELECT id % 3 FROM users LIMIT ? BY ?)", []any{2, 1}, "6"},
		{"SELECT " + milli + " = ?", []any{moment}, "1"},
		{"SELECT " + milli + " IN (?, ?)", []any{moment, time.Now()}, "1"},
		{"SELECT " + milli + " > @at", []any{NamedDateValue{"at", moment, 0}}, "1"},
		{"SELECT toString(@at)", []any{NamedDateValue{"at", moment, 2}}, "2024-01-02 03:04:05.678000"},
		{"SELECT toDateTime(" + milli + ") = ?", []any{moment}, "1"},
	} {
		if got := one[string](t, db, c.query, c.args...); got != c.want {
			t.Errorf("%s: got %s, want %s", c.query, got, c.want)
		}
	}
}

func TestBadArguments(t *testing.T) {
	db := open(t, shop)
	for _, c := range []struct {
		query string
		args  []any
		want  string
	}{
		{"SELECT ?, ?", []any{1}, "needs argument 2"},
		{"SELECT 1", []any{1}, "no placeholder for argument 1 of 1"},
		{"SELECT ?, '?'", []any{1, 2}, "no placeholder for argument 2 of 2"},
		{"SELECT $1, $3", []any{1, 2, 3}, "no placeholder for argument 2 of 3"},
		{"SELECT @a", []any{sql.Named("a", 1), sql.Named("b", 1)}, "no placeholder for the argument b"},
		{"SELECT @a", []any{sql.Named("a", 1), sql.Named("a", 2)}, "two arguments are named a"},
		{"UPDATE users SET email = ?", []any{""}, "read-only"},
		{"SELECT id FROM users ORDER BY ?", []any{2}, "position 2"},
		{"SELECT 49 IN (?)", []any{[]uint8{49}}, `could be the text "1" or the numbers [49]`},
		{"SELECT today() IN (?)", []any{[]uint8{1}}, "not the text of a Date"},
		{"SELECT ?, $1", []any{1}, "cannot be mixed"},
		{"SELECT ?, @a", []any{1, sql.Named("a", 1)}, "cannot be mixed"},
		{"SELECT @b", []any{sql.Named("a", 1)}, "no argument is named b"},
		{"SELECT ?, ?", []any{1, struct{}{}}, "argument 2: a struct {} cannot be an argument"},
	} {
		_, err := db.Exec(c.query, c.args...)
		wantError(t, err, c.want)
	}
}

func TestEveryWriteIsRefusedAsReadOnly(t *testing.T) {
	db := open(t, shop)
	for _, statement := range []string{
		"update users set email = ?", "DELETE FROM users", "/* why */ ALTER TABLE users ADD colour", "DROP TABLE users CASCADE", "TRUNCATE users",
		"INSERT INTO users VALUES (?, ?) ON CONFLICT DO NOTHING", "CREATE TABLE t (a SERIAL UNIQUE KEY)", "CREATE UNIQUE INDEX i ON users (id)",
		"OPTIMIZE users", "RENAME TABLE users", "EXCHANGE TABLES a AND b", "DETACH TABLE users", "SYSTEM STOP MERGES", "SET DEFAULT ROLE r TO u",
	} {
		prepared, err := db.Prepare(statement) // programs prepare statements that they may never run
		if err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
		if _, err := prepared.Exec(1); !errors.Is(err, mergetree.ErrReadOnly) {
			t.Errorf("%s: got %v", statement, err)
		}
		prepared.Close()
	}
}
