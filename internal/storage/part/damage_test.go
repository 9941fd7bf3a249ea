package part

import (
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/testkit/faultfs"
)

func readKeys(t *testing.T, files fs.FS, name string) (string, error) {
	p, err := open(t, files, name)
	if err != nil {
		return "", err
	}
	return readColumn(p, "k")
}

func TestAnyDamageGivesTheAnswerOrNamesThePart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, table := range []string{"wide", "compact", "mrk3", "mrk"} {
		files, name := partFiles(table + "/*")
		for _, path := range slices.Sorted(maps.Keys(files)) {
			sound := files[path]
			damages := []*fstest.MapFile{nil}
			for range min(len(sound.Data), 12) {
				flipped := slices.Clone(sound.Data)
				flipped[random.IntN(len(flipped))] ^= 1 << random.IntN(8)
				damages = append(damages, &fstest.MapFile{Data: flipped}, &fstest.MapFile{Data: sound.Data[:random.IntN(len(flipped))]})
			}
			for i, damaged := range damages {
				if files[path] = damaged; damaged == nil {
					delete(files, path)
				}
				got, err := readKeys(t, files, name)
				if err == nil && got != keys || err != nil && (!errors.Is(err, errs.ErrCorrupt) || !strings.Contains(err.Error(), "table p.t, part "+name+", file ")) {
					t.Errorf("%s, damage %d of %s: %s, %v", table, i, path, got, err)
				}
			}
			files[path] = sound
		}
	}
}

func TestVerifyFindsEveryFlippedFile(t *testing.T) {
	for _, pattern := range []string{"wide/*", "projected/all*"} {
		files, name := partFiles(pattern)
		for path, file := range files {
			if len(file.Data) == 0 || strings.HasSuffix(path, "codec.txt") || strings.HasSuffix(path, "version.txt") {
				continue
			}
			file.Data[0] ^= 1
			p, err := open(t, files, name)
			if err == nil {
				err = p.VerifyAll(t.Context())
			}
			if !errors.Is(err, errs.ErrCorrupt) || !strings.Contains(err.Error(), path[strings.LastIndex(path, "/")+1:]) {
				t.Errorf("%s: %v", path, err)
			}
			file.Data[0] ^= 1
		}
	}
}

func TestAnyFailedReadGivesTheAnswerOrAnError(t *testing.T) {
	files, name := partFiles("wide/*")
	counter := faultfs.New(files, faultfs.None, 0)
	must(readKeys(t, counter, name))
	for at := range counter.Operations() {
		for fault, want := range map[faultfs.Fault]error{faultfs.Fail: faultfs.ErrInjected, faultfs.Shorten: errs.ErrCorrupt} {
			got, err := readKeys(t, faultfs.New(files, fault, at), name)
			if err == nil && got != keys || err != nil && !errors.Is(err, want) {
				t.Errorf("fault %d at operation %d: %s, %v", fault, at, got, err)
			}
		}
	}
}

func TestOneColumnDoesNotBlockOthers(t *testing.T) {
	files, name := partFiles("wide/*")
	delete(files, name+"/"+hashedName("a_name_too_long_for_a_file")+".cmrk2")
	list := files[name+"/columns.txt"]
	list.Data = []byte(strings.Replace(string(list.Data), "UInt32", "Novelty", 1))
	p := must(open(t, files, name))
	if got := must(readColumn(p, "k")); got != keys {
		t.Errorf("got %s", got)
	}
	if _, err := readColumn(p, "a_name_too_long_for_a_file"); !errors.Is(err, errs.ErrCorrupt) {
		t.Errorf("lost marks: %v", err)
	}
	if _, err := must(p.Schema(t.Context())).Column("rare").Type(); !errors.Is(err, errs.ErrUnsupported) {
		t.Errorf("unknown type: %v", err)
	}
}

func TestDamagedNameInOldWidePart(t *testing.T) {
	files, name := partFiles("mrk/*")
	delete(files, name+"/columns_substreams.txt")
	if got := must(readKeys(t, files, name)); got != keys {
		t.Errorf("got %s", got)
	}
	list := files[name+"/columns.txt"]
	list.Data = []byte(strings.Replace(string(list.Data), "`k`", "`j`", 1))
	if got, err := readKeys(t, files, name); !errors.Is(err, errs.ErrCorrupt) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestVanishedPartIsNotCorrupt(t *testing.T) {
	files, name := partFiles("wide/*")
	p := must(open(t, files, name))
	clear(files)
	if _, err := readColumn(p, "k"); !errors.Is(err, vfs.ErrChanged) || errors.Is(err, errs.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	files, name := partFiles("wide/*")
	if err := must(open(t, files, name)).Blame("_row_exists.bin", fs.ErrNotExist); !strings.Contains(err.Error(), "go:embed") {
		t.Errorf("a lost file whose name begins with _: %v", err)
	}
	for text, want := range map[string]string{
		"3\n1\t263\n263\tabc/defghijklmnop\n0\n0\n": "not supported: object storage",
		"ENC\x02" + strings.Repeat("\x00", 60):      "not supported: the file is from an encrypted disk",
		"checksums format version: 4\r\n":           "CRLF",
	} {
		files[name+"/checksums.txt"].Data = []byte(text)
		if _, err := open(t, files, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
