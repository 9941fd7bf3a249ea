package reliability

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

// hungry queries need terabytes, or at least gigabytes, and cannot spill.
var hungry = map[string]string{
	"join":              "SELECT max(a.number + b.number) FROM numbers(1e12) a PASTE JOIN numbers(1e12) b",
	"window":            "SELECT max(length(s)) FROM (SELECT groupArray(number) OVER () AS s FROM numbers(3e6))",
	"set":               "SELECT toUInt64(1) IN (SELECT number FROM numbers(1e12))",
	"limit by":          "SELECT count() FROM (SELECT number FROM numbers(1e12) LIMIT 1 BY number)",
	"groupArray":        "SELECT groupArray(toString(number)) FROM numbers(1e12)",
	"quantileExact":     "SELECT quantileExact(number) FROM numbers(1e12)",
	"sumMap":            "SELECT sumMap([number], [1]) FROM numbers(1e12)",
	"repeat":            "SELECT repeat(repeat(toString(number), 100000), 10000) FROM numbers(10)",
	"range":             "SELECT range(number + 40000000) FROM numbers(10)",
	"constant repeat":   "SELECT repeat(repeat('a', 1000000), 1000000)",
	"constant gigabyte": "SELECT length(repeat(repeat('a', 1000000), 1000))",
	"constant range":    "SELECT length(range(400000000))",
	"constant array":    "SELECT length(arrayWithConstant(1000000, repeat('a', 100000)))",
	"constant map":      "SELECT length(arrayMap(x -> range(100000), range(100000)))",
	"constant limit":    "SELECT 1 LIMIT length(range(400000000))",
	"many constants":    "SELECT " + joined(5000, "range(100000 + %[1]d)", ", "),
	"spread constant":   "SELECT materialize(repeat('a', 1000000)) FROM numbers(8000)",
	"sorted constant":   "SELECT concat(repeat('a', 1000000), toString(number)) AS s FROM numbers(8000) ORDER BY s",
	"replace":           "SELECT length(replaceAll(materialize(repeat('a', 100000)), 'a', repeat('b', 100000)))",
	"regexp":            "SELECT length(replaceRegexpAll(materialize(repeat('a', 100000)), '.', repeat('b', 100000)))",
	"pad":               "SELECT leftPad(toString(number), 1000000) FROM numbers(8000)",
	"resize":            "SELECT arrayResize([number], 100000000) FROM numbers(10)",
	"array concat":      "SELECT arrayStringConcat(range(number + 100000), repeat('a', 100000)) FROM numbers(1)",
	"fixed string":      "SELECT toFixedString(toString(number), 1000000) FROM numbers(8000)",
}

func TestMemoryLimitsCoverEverything(t *testing.T) {
	files := fixture.FS(t, partsFixture)
	for setting, config := range map[string]mergetree.Config{
		"max_memory_usage":        {FS: files, Settings: map[string]string{"max_memory_usage": "8000000"}},
		"max_server_memory_usage": {FS: files, MaxMemory: 8_000_000},
	} {
		db := open(t, config)
		for name, query := range hungry {
			t.Run(setting+"/"+name, func(t *testing.T) {
				before := allocated()
				if _, err := ask(notForever(t), db, query); !errors.Is(err, mergetree.ErrLimit) {
					t.Errorf("got %.300v, want ErrLimit", err)
				}
				if bytes := allocated() - before; bytes > 200<<20 {
					t.Errorf("%d MiB were allocated", bytes>>20)
				}
			})
		}
		expect(t, db, "SELECT uniqExact(number) FROM numbers(50000)", "50000") // all was given back
		// A set costs only what its distinct members do.
		expect(t, db, "SELECT 999 IN (SELECT number % 1000 FROM numbers(5000000))", "1")
	}
}

// notForever ends an endless query that turns out to need no memory.
func notForever(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func allocated() uint64 {
	var figures runtime.MemStats
	runtime.ReadMemStats(&figures)
	return figures.TotalAlloc
}
