package reliability

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/base/memory/offheap"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

const residentLimit = 40_000_000

// Each of these would take several times the limit, on the way if not at the end.
var (
	refused = map[string]string{
		"quantileExact":  "SELECT quantileExact(number) FROM numbers(1e12)",
		"groupArray":     "SELECT groupArray((number, toString(number))) FROM numbers(1e12)",
		"uniqExact":      "SELECT uniqExact(number), max(number) FROM numbers(1e12)",
		"groupUniqArray": "SELECT groupUniqArray(toString(number)) FROM numbers(1e12)",
		"sumMap":         "SELECT sumMap([number], [toInt256(1)]) FROM numbers(1e12)",
		"groupConcat":    "SELECT groupConcat(repeat('a', 1000))(toString(number)) FROM numbers(300000)",
		"state":          "SELECT groupArrayState(number) FROM numbers(2000000)",
		"window":         "SELECT groupArray(number) OVER (ORDER BY number) FROM numbers(100000)",
		"join":           "SELECT max(a.number + b.number) FROM numbers(1e12) a PASTE JOIN numbers(1e12) b",
		"set":            "SELECT 'a' IN (SELECT toString(number) FROM numbers(1e12))",
		"limit by":       "SELECT count() FROM (SELECT number FROM numbers(1e12) LIMIT 1 BY number)",
		"top":            "SELECT repeat(toString(number), 400) AS s FROM numbers(1e12) ORDER BY s DESC LIMIT 60000",
		"long string":    "SELECT length(bin(repeat(toString(number + 1e9), 900000))) FROM numbers(1)",
		"long array":     "SELECT length(toString(range(number + 2500000))) FROM numbers(1)",
		"replace":        "SELECT length(replaceAll(repeat(toString(number), 100000), '0', repeat('b', 10000))) FROM numbers(1)",
		"many strings":   "SELECT max(length(replaceAll(toString(number), '1', repeat('b', 100000)))) FROM numbers(8000)",
		"array literal":  "SELECT length([repeat('a', 1000000), toString(number)]) FROM numbers(8000)",
		"arrayReduce":    "SELECT arrayReduce('groupUniqArray', range(number + 1500000)) FROM numbers(1)",
	}
	answered = map[string]string{
		"group by":    "SELECT max(c) FROM (SELECT count() AS c FROM numbers(4000000) GROUP BY number * 7919)",
		"small sets":  "SELECT max(u) FROM (SELECT uniqExact(number) AS u FROM numbers(3000000) GROUP BY number % 10000)",
		"distinct":    "SELECT count() FROM (SELECT DISTINCT leftPad(toString(number), 100) FROM numbers(600000))",
		"order by":    "SELECT leftPad(toString(number), 100) AS s FROM numbers(600000) ORDER BY s DESC",
		"long result": "SELECT leftPad(toString(number), 500) FROM numbers(400000)",
	}
)

// The peak of a process cannot be reset, so each query gets one of its own.
func TestResidentMemoryStaysNearTheLimit(t *testing.T) {
	if !offheap.Available || statusBytes("VmHWM") == 0 {
		t.Skip("needs Linux, and memory outside the heap")
	}
	for want, queries := range map[error]map[string]string{mergetree.ErrLimit: refused, nil: answered} {
		for name, query := range queries {
			t.Run(name, func(t *testing.T) { alone(t, func() { staysNearTheLimit(t, query, want) }) })
		}
	}
}

func staysNearTheLimit(t *testing.T, query string, want error) {
	db := open(t, mergetree.Config{FS: fixture.FS(t, partsFixture), MaxMemory: residentLimit, TempDir: t.TempDir()})
	expect(t, db, "SELECT count() FROM wide", "200")
	idle := statusBytes("VmHWM")
	if _, err := db.ExecContext(notForever(t), query); !errors.Is(err, want) {
		t.Errorf("got %.300v, want %v", err, want)
	}
	if rise := statusBytes("VmHWM") - idle; rise > residentLimit*5/4 {
		t.Errorf("resident memory rose by %d bytes", rise)
	}
}

func TestCloseLeavesNoMemoryAndNoAdvice(t *testing.T) {
	if !offheap.Available || anonymousBytes() == 0 {
		t.Skip("needs Linux, and memory outside the heap")
	}
	alone(t, func() {
		db, idle := openParts(t), anonymousBytes()
		expect(t, db, "SELECT uniqExact(number), quantileExact(1)(number) FROM numbers(3000000)", "3000000 2999999")
		db.Close()
		if rise := anonymousBytes() - idle; rise > 16<<20 {
			t.Errorf("%d bytes are still resident", rise)
		}
		if mappings, _ := os.ReadFile("/proc/self/smaps"); regexp.MustCompile(`VmFlags:.* hg`).Match(mappings) {
			t.Error("some memory still has huge-page advice")
		}
	})
}

// alone runs the rest of a test in a new process, whose collector has Go's defaults.
func alone(t *testing.T, rest func()) {
	const inChild = "MERGETREE_TEST_ALONE"
	if os.Getenv(inChild) != "" {
		rest()
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	child.Env = append(os.Environ(), inChild+"=1", "GOGC=100", "GOMEMLIMIT=off")
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
