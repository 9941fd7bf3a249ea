package cluster

import (
	"database/sql"
	"fmt"
	"math/big"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	_ "github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/integration/clickhouse"
)

// drivers are two ways to the same files.
type drivers struct{ ours, theirs *sql.DB }

// start has ClickHouse run a script, and opens the result with both drivers.
func start(t *testing.T, script string) drivers {
	t.Helper()
	dsn, url := serve(t, script)
	return drivers{open(t, "mergetree", dsn), open(t, "clickhouse", url)}
}

// serve has ClickHouse run a script, and returns mergetree's and clickhouse-go's DSN for the result.
func serve(t *testing.T, script string) (dsn, url string) {
	t.Helper()
	dir := t.TempDir()
	engine, err := clickhouse.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(engine.Close)
	const settings = `SET allow_suspicious_low_cardinality_types = 1, enable_time_time64_type = 1,
		output_format_native_use_flattened_dynamic_and_json_serialization = 1;`
	if _, err := engine.Query(settings+"CREATE DATABASE app; USE app;"+script, "Null"); err != nil {
		t.Fatal(err)
	}
	listener := httptest.NewServer(server{engine})
	t.Cleanup(listener.Close)
	return dir + "?database=app", listener.URL
}

func open(t *testing.T, driver, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, dsn)
	if err == nil {
		t.Cleanup(func() { db.Close() })
		err = db.Ping()
	}
	if err != nil {
		t.Fatal(err)
	}
	return db
}

// An outcome is all that a program can learn about a result of one column.
type outcome struct {
	values   string // as scanned into any
	typed    string // as scanned into the scan type
	scanType string
	metadata string
}

// observe is the one body that runs through both drivers.
func observe(db *sql.DB, query string, args ...any) (o outcome, err error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return o, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return o, err
	}
	if len(columns) != 1 {
		return o, fmt.Errorf("%d columns", len(columns))
	}
	c := columns[0]
	o.scanType = c.ScanType().String()
	o.metadata = fmt.Sprintf("%s %s, nullable %s, size %s, length %s",
		c.Name(), c.DatabaseTypeName(), fmt.Sprint(c.Nullable()), fmt.Sprint(c.DecimalSize()), fmt.Sprint(c.Length()))
	var values, typed []string
	for rows.Next() {
		var value any
		if err := rows.Scan(&value); err != nil {
			return o, err
		}
		values = append(values, describe(reflect.ValueOf(value)))
		if target := reflect.New(c.ScanType()); rows.Scan(target.Interface()) == nil {
			typed = append(typed, describe(target.Elem()))
		} else {
			typed = append(typed, "refused")
		}
	}
	o.values, o.typed = strings.Join(values, "; "), strings.Join(typed, "; ")
	return o, rows.Err()
}

// describe spells a value with the Go type of each of its parts.
func describe(v reflect.Value) string {
	if !v.IsValid() {
		return "nil"
	}
	var parts []string
	switch value := v.Interface().(type) {
	case time.Time:
		return value.Format(time.RFC3339Nano) + " " + value.Location().String()
	case big.Int:
		return "big.Int(" + value.String() + ")"
	case decimal.Decimal:
		return "decimal.Decimal(" + value.String() + ")"
	}
	switch kind := v.Kind(); {
	case kind == reflect.Interface:
		return describe(v.Elem())
	case (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && v.IsNil():
		return fmt.Sprintf("%s(nil)", v.Type())
	case kind == reflect.Pointer:
		return "&" + describe(v.Elem())
	case kind == reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, describe(v.Index(i)))
		}
	case kind == reflect.Map:
		for key, value := range v.Seq2() {
			parts = append(parts, describe(key)+": "+describe(value))
		}
		slices.Sort(parts)
	case kind == reflect.Struct:
		return v.Type().String()
	default:
		return fmt.Sprintf("%s(%v)", v.Type(), v)
	}
	return fmt.Sprintf("%s{%s}", v.Type(), strings.Join(parts, ", "))
}

func (d drivers) agree(t *testing.T, query string, args ...any) {
	t.Helper()
	ours, ourErr := observe(d.ours, query, args...)
	theirs, theirErr := observe(d.theirs, query, args...)
	if ourErr != nil || theirErr != nil || ours != theirs || ours.values == "" {
		t.Errorf("%s %v:\nmergetree     %+v, %v\nclickhouse-go %+v, %v", query, args, ours, ourErr, theirs, theirErr)
	}
}

// An exception is a stated difference, with the values that each driver gives.
type exception struct {
	query        string
	args         []any
	ours, theirs string
}

// fails stands for an error with some words, in place of an exception's values.
func fails(words string) string { return errorPrefix + words }

const errorPrefix = "error: "

func (d drivers) differ(t *testing.T, exceptions []exception) {
	t.Helper()
	for _, e := range exceptions {
		check := func(name string, db *sql.DB, want string) {
			t.Helper()
			got, err := observe(db, e.query, e.args...)
			words, failing := strings.CutPrefix(want, errorPrefix)
			if failing && (err == nil || !strings.Contains(err.Error(), words)) || !failing && (err != nil || got.values != want) {
				t.Errorf("%s %v through %s: got %s, %v; want %s", e.query, e.args, name, got.values, err, want)
			}
		}
		check("mergetree", d.ours, e.ours)
		check("clickhouse-go", d.theirs, e.theirs)
	}
}
