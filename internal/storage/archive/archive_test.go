package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

var large = strings.Repeat("0123456789", vfs.SmallFile/5)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T { check(err); return value }

func makeTar(name string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	check(w.WriteHeader(&tar.Header{Name: "./", Typeflag: tar.TypeDir}))
	check(w.WriteHeader(&tar.Header{Name: "./top/large", Size: int64(len(large))}))
	must(io.WriteString(w, large))
	check(w.WriteHeader(&tar.Header{Name: name, Size: 2}))
	must(io.WriteString(w, "hi"))
	check(w.WriteHeader(&tar.Header{Name: "top/twin", Typeflag: tar.TypeLink, Linkname: "./top/large"}))
	check(w.WriteHeader(&tar.Header{Name: "top/link", Typeflag: tar.TypeSymlink, Linkname: "../x"}))
	check(w.Close())
	return out.Bytes()
}

func makeZip(name string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	must(io.WriteString(must(w.Create("top/large")), large))
	must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: name})), "hi"))
	must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: `top\twin`})), large))
	link := &zip.FileHeader{Name: "top/link"}
	link.SetMode(fs.ModeSymlink)
	must(io.WriteString(must(w.CreateHeader(link)), "../x"))
	check(w.Close())
	return out.Bytes()
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write(data))
	check(w.Close())
	return out.Bytes()
}

// unpack returns the contents of the archive's folder top, and the text of its links.
func unpack(data []byte) (map[string]string, error) {
	system := vfs.NewSystem(1 << 20)
	defer system.Close()
	a, err := Open(context.Background(), system, must(system.PathIn(fstest.MapFS{"a": {Data: data}}, "a")))
	if err != nil {
		return nil, err
	}
	defer a.Close()
	top := a.Root().Join("top")
	entries, err := top.List(context.Background())
	files := map[string]string{}
	for _, entry := range entries {
		if entry.Link {
			files[entry.Name] = must(top.Join(entry.Name).ReadLink(context.Background()))
			continue
		}
		text, err := top.Join(entry.Name).ReadFile(context.Background(), 1<<20)
		if err != nil {
			return nil, err
		}
		files[entry.Name] = string(text)
	}
	return files, err
}

func samples(name string) map[string][]byte {
	return map[string][]byte{"tar": makeTar(name), "tar.gz": gzipped(makeTar(name)), "zip": makeZip(name)}
}

func TestFormats(t *testing.T) {
	want := map[string]string{"large": large, "twin": large, "small": "hi", "link": "../x"}
	for format, data := range samples("top/small") {
		if got, err := unpack(data); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: %d files, %v", format, len(got), err)
		}
	}
}

func TestCutArchiveNeverLooksWhole(t *testing.T) {
	for format, data := range samples("top/small") {
		for size := 512; size <= len(data)-1024; size += 512 {
			if _, err := unpack(data[:size]); !errors.Is(err, errs.ErrCorrupt) {
				t.Fatalf("%s cut to %d of %d bytes: %v", format, size, len(data), err)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for format, data := range samples("top/../../escape") {
		if _, err := unpack(data); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("%s with a name above its top: %v", format, err)
		}
	}
	for data, want := range map[string]error{
		"":                                   ErrNotArchive,
		"some text":                          ErrNotArchive,
		"\xfd7zXZ\x00":                       errs.ErrUnsupported,
		string(gzipped(make([]byte, 2<<20))): errs.ErrLimit,
	} {
		if _, err := unpack([]byte(data)); !errors.Is(err, want) {
			t.Errorf("%.10q: got %v, want %v", data, err, want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, data := range samples("top/small") {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := unpack(data); err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
	})
}
