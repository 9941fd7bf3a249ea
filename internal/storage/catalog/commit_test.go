//go:build linux || darwin

package catalog

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

// A slowServer does the steps of a commit, one after every few listings of the table.
type slowServer struct {
	fs.FS
	root     string
	steps    []string
	listings int
}

const commitDir = "data/h/emptied"

func (s *slowServer) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == commitDir {
		if s.listings++; s.listings%5 == 0 && len(s.steps) > 0 {
			s.do(s.steps[0])
			s.steps = s.steps[1:]
		}
	}
	return fs.ReadDir(s.FS, name)
}

// do carries out steps such as "a>b", which renames, and "rows+b" or "empty+b", which link a part's files.
func (s *slowServer) do(steps string) {
	at := func(name string) string { return filepath.Join(s.root, commitDir, name) }
	for step := range strings.FieldsSeq(steps) {
		if from, to, renames := strings.Cut(step, ">"); renames {
			check(os.Rename(at(from), at(to)))
			continue
		}
		from, to, _ := strings.Cut(step, "+")
		check(os.Mkdir(at(to), 0o700))
		for _, file := range must(os.ReadDir(at(from))) {
			check(os.Link(at(from+"/"+file.Name()), at(to+"/"+file.Name())))
		}
	}
}

func newSlowServer(t *testing.T, begun string, steps ...string) *slowServer {
	root := fixture.Dir(t, "testdata/history.zip")
	s := &slowServer{FS: os.DirFS(root), root: root, steps: steps}
	check(os.Mkdir(filepath.Join(root, commitDir, "detached"), 0o700))
	s.do("1_1_1_0>rows 1_1_1_0_3>empty 2_2_2_0>gone 2_2_2_0_3>gone_too rows+1_4_4_0 rows+1_5_5_0 " + begun)
	return s
}

func TestHalfACommitIsNeverSeen(t *testing.T) {
	for name, c := range map[string]struct {
		begun string
		steps []string
		want  string
	}{
		"REPLACE": {
			"rows+tmp_replace_from_1_1_1_0 rows+tmp_replace_from_1_2_2_0 tmp_replace_from_1_1_1_0>1_7_7_0",
			[]string{"tmp_replace_from_1_2_2_0>1_8_8_0", "", "empty+tmp_empty_1_4_6_1", "tmp_empty_1_4_6_1>1_4_6_1"},
			"1_7_7_0:1 1_8_8_0:1",
		},
		"REPLACE after an insert slipped in": {"rows+2_7_7_0 rows+1_8_8_0", []string{"empty+1_4_6_1"}, "1_8_8_0:1 2_7_7_0:1"},
		"MOVE": {
			"rows+tmp_move_from_1_1_1_0 rows+1_6_6_0", []string{"tmp_move_from_1_1_1_0>1_7_7_0"},
			"1_4_4_0:1 1_5_5_0:1 1_6_6_0:1 1_7_7_0:1",
		},
		"DROP whose covers go first": {"1_4_4_0>delete_tmp_1_4_4_0", []string{"1_5_5_0>delete_tmp_1_5_5_0"}, ""},
		"TRUNCATE":                   {"empty+tmp_empty_1_5_5_1 empty+1_4_4_1", []string{"tmp_empty_1_5_5_1>1_5_5_1"}, ""},
	} {
		if got := outcome(Config{FS: newSlowServer(t, c.begun, c.steps...)}, "emptied"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPartsThatLoseTheirCoversStayDropped(t *testing.T) {
	for name, c := range map[string]struct{ before, seen, after string }{
		"covers seen":   {"empty+1_4_4_1 empty+1_5_5_1", "", "1_4_4_1>a 1_5_5_1>b 1_4_4_0>c"},
		"covers unseen": {"", "1_4_4_0:1 1_5_5_0:1", "1_4_4_0>c"},
	} {
		s := newSlowServer(t, c.before)
		catalog := open(t, Config{FS: s})
		expect(t, must(partsOf(catalog, "emptied")), c.seen)
		s.do(c.after)
		s.steps, s.listings = []string{"1_5_5_0>d"}, 0
		if got := must(partsOf(catalog, "emptied")); got != "" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestOnlyACommitIsAwaited(t *testing.T) {
	long := time.Now().Add(-time.Hour)
	for name, c := range map[string]struct {
		state, want string
		old         bool
	}{
		"ATTACH PARTITION FROM": {"rows+1_6_6_0", "1_4_4_0:1 1_5_5_0:1 1_6_6_0:1", false},
		"into a new partition":  {"rows+2_7_7_0", "1_4_4_0:1 1_5_5_0:1 2_7_7_0:1", false},
		"a crash":               {"rows+1_7_7_0 rows+tmp_replace_from_1_2_2_0", "1_4_4_0:1 1_5_5_0:1 1_7_7_0:1", true},
	} {
		s := newSlowServer(t, c.state)
		for _, dir := range must(filepath.Glob(filepath.Join(s.root, commitDir, "*"))) {
			if c.old {
				check(os.Chtimes(dir, long, long))
			}
		}
		if got := outcome(Config{FS: s}, "emptied"); got != c.want || s.listings > 4 {
			t.Errorf("%s: got %q after %d listings, want %q", name, got, s.listings, c.want)
		}
	}
}
