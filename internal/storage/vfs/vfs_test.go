package vfs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/testkit/faultfs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func noise(size int) []byte {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return data
}

func newSystem(t *testing.T, maxTemporary int64) *System {
	s := NewSystem(maxTemporary)
	t.Cleanup(s.Close)
	return s
}

func writeFile(t *testing.T, data []byte) string {
	name := filepath.Join(t.TempDir(), "a %#é")
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// sequential hides random access.
type sequential struct{ fs.FS }

func (s sequential) Open(name string) (fs.File, error) {
	file, err := s.FS.Open(name)
	return struct{ fs.File }{file}, err
}

func TestEveryKindOfFileReadsAlike(t *testing.T) {
	s := newSystem(t, 0)
	for _, size := range []int{0, 100, SmallFile, 3*SmallFile + 1} {
		data := noise(size)
		inMemory := fstest.MapFS{"f": {Data: data}}
		for kind, file := range map[string]File{
			"native":     must(must(s.Path(writeFile(t, data))).Open(t.Context())),
			"ReaderAt":   must(must(s.PathIn(inMemory, "f")).Open(t.Context())),
			"sequential": must(must(s.PathIn(sequential{inMemory}, "./f")).Open(t.Context())),
			"section":    must(Section(Memory(append([]byte("xy"), data...)), 2, int64(size))),
			"concat":     Concat(Memory(data[:size/3]), Memory(data[size/3:])),
		} {
			random := rand.New(rand.NewPCG(1, 2))
			for range 50 {
				off := random.IntN(size + 1)
				n := random.IntN(size - off + 1)
				if got, err := file.Bytes(t.Context(), int64(off), n, nil); err != nil || !bytes.Equal(got, data[off:off+n]) {
					t.Fatalf("%s of %d bytes: wrong %d bytes at %d: %v", kind, size, n, off, err)
				}
			}
			for _, off := range []int64{-1, int64(size), 1 << 62} {
				if _, err := file.Bytes(t.Context(), off, 1, nil); !errors.Is(err, errs.ErrCorrupt) {
					t.Errorf("%s of %d bytes, read at %d: %v", kind, size, off, err)
				}
			}
			if err := file.Close(); err != nil {
				t.Errorf("%s: %v", kind, err)
			}
		}
	}
	if left := s.temporary.Load(); left != 0 {
		t.Errorf("%d temporary bytes are left", left)
	}
}

func TestFileThatShrinksIsCorrupt(t *testing.T) {
	name := writeFile(t, noise(4*SmallFile))
	file := must(must(newSystem(t, 0).Path(name)).Open(t.Context()))
	defer Release(file)
	if err := os.Truncate(name, 0); err != nil {
		t.Fatal(err)
	}
	want := errs.ErrCorrupt
	if runtime.GOOS == "windows" { // nothing is mapped, and the file is opened again
		want = ErrChanged
	}
	if _, err := ReadAll(t.Context(), file); !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestManyFilesShareFewDescriptors(t *testing.T) {
	data, files := noise(SmallFile+1), fstest.MapFS{}
	for i := range 500 {
		files[fmt.Sprint(i)] = &fstest.MapFile{Data: data}
	}
	counting := faultfs.New(files, faultfs.None, 0)
	root := must(newSystem(t, 0).PathIn(counting, ""))
	var opened []File
	for name := range files {
		opened = append(opened, must(root.Join(name).Open(t.Context())))
	}
	var readers sync.WaitGroup
	for _, file := range opened {
		readers.Go(func() {
			if got, err := file.Bytes(t.Context(), 7, 9, nil); err != nil || !bytes.Equal(got, data[7:16]) {
				t.Errorf("read %x, %v", got, err)
			}
			if n := counting.OpenFiles(); n > maxBusyDescriptors+maxIdleDescriptors {
				t.Errorf("%d descriptors are open", n)
			}
		})
	}
	readers.Wait()
	for _, file := range opened {
		Release(file)
	}
	if n := counting.OpenFiles(); n != 0 {
		t.Errorf("%d descriptors outlive their files", n)
	}
}

func TestReopenedFileMustBeTheSame(t *testing.T) {
	files := fstest.MapFS{"f": {Data: noise(SmallFile + 1)}}
	file := must(must(newSystem(t, 0).PathIn(files, "f")).Open(t.Context()))
	defer Release(file)
	files["f"] = &fstest.MapFile{Data: noise(SmallFile + 2)}
	if _, err := file.Bytes(t.Context(), 0, 1, nil); !errors.Is(err, ErrChanged) {
		t.Errorf("replaced: %v", err)
	}
	delete(files, "f")
	if _, err := file.Bytes(t.Context(), 0, 1, nil); !errors.Is(err, ErrChanged) {
		t.Errorf("deleted: %v", err)
	}
}

type countedFile struct {
	Memory
	open *int
}

func (f countedFile) Close() error { *f.open--; return nil }

func TestPoolClosesWhatNobodyUses(t *testing.T) {
	pool, open := NewPool(2), 0
	get := func(owner uint64) File {
		return must(pool.Open(t.Context(), Key{Owner: owner}, func() (File, error) {
			open++
			return countedFile{open: &open}, nil
		}))
	}
	expect := func(step string, want int) {
		t.Helper()
		if open != want {
			t.Fatalf("%s: %d files are open, want %d", step, open, want)
		}
	}
	held := get(1)
	Release(get(1))
	expect("shared", 1)
	Release(get(2))
	Release(get(3))
	expect("dropped while in use", 3)
	Release(held)
	expect("released", 2)
	pool.Forget(func(owner uint64) bool { return owner == 2 })
	expect("forgotten", 1)
	pool.sweep()
	expect("used since the last sweep", 1)
	pool.sweep()
	expect("idle", 0)
	Release(get(4))
	pool.Close()
	Release(get(5))
	expect("closed", 0)
}

func TestPoolOpensOnceForConcurrentUsers(t *testing.T) {
	pool := NewPool(2)
	defer pool.Close()
	var opens atomic.Int64
	var users sync.WaitGroup
	for range 50 {
		users.Go(func() {
			Release(must(pool.Open(t.Context(), Key{}, func() (File, error) {
				opens.Add(1)
				runtime.Gosched()
				return Memory{}, nil
			})))
		})
	}
	users.Wait()
	if n := opens.Load(); n != 1 {
		t.Errorf("the file was opened %d times", n)
	}
}

func TestTemporaryCopiesAreBounded(t *testing.T) {
	s := newSystem(t, 3*SmallFile)
	first := must(s.Copy(bytes.NewReader(noise(2 * SmallFile))))
	if _, err := s.Copy(bytes.NewReader(noise(2 * SmallFile))); !errors.Is(err, errs.ErrLimit) {
		t.Errorf("a copy over the budget: %v", err)
	}
	Release(first)
	Release(must(s.Copy(bytes.NewReader(noise(3 * SmallFile)))))
}

func TestNamesStayInside(t *testing.T) {
	dir := must(newSystem(t, 0).PathIn(fstest.MapFS{"secret": {}, "dir/f": {}}, "dir"))
	if !dir.Join("f").IsFile(t.Context()) {
		t.Error("a plain name does not work")
	}
	for _, name := range []string{"../secret", "f/../../secret", "/secret", "", ".", "f\x00"} {
		if _, err := dir.Join(name).Open(t.Context()); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("Join(%q): %v", name, err)
		}
	}
	if err := NewTree(Root(outside{})).AddFile("a/../../b", 0, nil); !errors.Is(err, errs.ErrCorrupt) {
		t.Errorf("a tree took a name above its top: %v", err)
	}
}

func TestOnlyAnOldStampProvesAnything(t *testing.T) {
	s := newSystem(t, 0)
	stamp := func(modified time.Time) Stamp {
		return must(must(s.PathIn(fstest.MapFS{"f": {ModTime: modified}}, "f")).Stat(t.Context())).Stamp
	}
	old, thisSecond := time.Unix(1e9, 1), time.Now().Add(time.Second).Truncate(time.Second)
	for name, c := range map[string]struct {
		before, after time.Time
		want          bool
	}{
		"unchanged":            {old, old, true},
		"changed":              {old, old.Add(1), false},
		"no times":             {time.Time{}, time.Time{}, false},
		"within a coarse tick": {thisSecond, thisSecond, false},
	} {
		if got := stamp(c.before).Proves(stamp(c.after)); got != c.want {
			t.Errorf("%s: Proves = %v", name, got)
		}
	}
}
