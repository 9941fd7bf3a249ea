package remote

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

func TestOneListingAnswersForAFolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, _, top := newStore(t, mib)
		for _, key := range []string{"top/", "top/a", "top/a.txt", "top/a/b", "top/c", "topmost"} {
			b.put(key, 3)
		}
		ctx := t.Context()
		want := []vfs.Entry{{Name: "a", Dir: true}, {Name: "a.txt"}, {Name: "c"}}
		if got := must(top.List(ctx)); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		if _, err := top.Join("d").Stat(ctx); !vfs.IsMissing(err) || must(top.Join("c").Open(ctx)).Size() != 3 {
			t.Errorf("got %v", err)
		}
		b.expect(t, 1, 0)
	})
}

func TestLaterStatementsSeeChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, _, top := newStore(t, mib)
		b.put("top/record", 3)
		b.put("top/data/f", 3)
		read := func() []byte {
			file := must(top.Join("data/f").OpenSized(t.Context(), 3))
			defer vfs.Release(file)
			return must(vfs.ReadAll(t.Context(), file))
		}
		var w vfs.Watch
		must(w.Stat(t.Context(), top.Join("record")))
		read()
		if time.Sleep(listingAge); !w.Holds(t.Context()) {
			t.Error("the watch does not hold, although nothing has changed")
		}
		b.put("top/record", 3)
		want := b.put("top/data/f", 3)
		if time.Sleep(listingAge); w.Holds(t.Context()) || !bytes.Equal(read(), want) {
			t.Error("the change goes unseen")
		}
	})
}

func TestAFailureIsNeverAbsence(t *testing.T) {
	for _, failure := range []error{errors.New("500"), fs.ErrPermission} {
		synctest.Test(t, func(t *testing.T) {
			b, _, top := newStore(t, mib)
			b.put("top/a/b", 3)
			must(top.List(t.Context()))
			look := func(ctx context.Context) error {
				top.Join("a/b").IsFile(ctx)
				return nil
			}
			b.change(func() { b.listFailure = failure })
			if err := vfs.Within(t.Context(), look); !errors.Is(err, errs.ErrUnavailable) {
				t.Errorf("%v: got %v", failure, err)
			}
			if b.change(func() { b.listFailure = nil }); !top.Join("a/b").IsFile(t.Context()) {
				t.Errorf("%v is kept", failure)
			}
		})
	}
}

func TestAStoreThatCannotList(t *testing.T) {
	for _, refusal := range []error{errors.ErrUnsupported, fs.ErrPermission} {
		synctest.Test(t, func(t *testing.T) {
			b, _, top := newStore(t, mib)
			want := b.put("top/a/b", 3)
			b.listFailure = refusal
			ctx := t.Context()
			if !top.IsDir(ctx) || top.Join("c").IsFile(ctx) || !bytes.Equal(must(top.Join("a/b").ReadFile(ctx, 3)), want) {
				t.Errorf("%v: the files are not as they were put", refusal)
			}
			if _, err := top.List(ctx); !errors.Is(err, refusal) {
				t.Errorf("got %v, want %v", err, refusal)
			}
		})
	}
}
