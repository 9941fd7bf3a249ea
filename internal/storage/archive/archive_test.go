package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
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

// tarOf returns a tar of files of one size, each filled with its number.
func tarOf(count, size int) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for i := range count {
		check(w.WriteHeader(&tar.Header{Name: fmt.Sprint("top/", i), Size: int64(size)}))
		must(w.Write(bytes.Repeat([]byte{byte(i)}, size)))
	}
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

func unpack(data []byte) (map[string]string, error) { return unpackWith(data, Options{}) }

// unpackWith returns the contents of the archive's folder top, and the text of its links.
func unpackWith(data []byte, options Options) (map[string]string, error) {
	system := vfs.NewSystem(1 << 20)
	defer system.Close()
	a, err := Open(context.Background(), system, must(system.PathIn(fstest.MapFS{"a": {Data: data}}, "a")), options)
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
		"":                               ErrNotArchive,
		"some text":                      ErrNotArchive,
		"7z\xbc\xaf\x27":                 errs.ErrUnsupported,
		string(gzipped(tarOf(1, 2<<20))): errs.ErrLimit,
	} {
		if _, err := unpack([]byte(data)); !errors.Is(err, want) {
			t.Errorf("%.10q: got %v, want %v", data, err, want)
		}
	}
}

// Info-ZIP wrote testdata/traditional.zip, and 7-Zip the others.
func TestZipMethodsAndPasswords(t *testing.T) {
	want := map[string]string{"large": large, "small": "hi", "empty": ""}
	for name, locked := range map[string]bool{"lzma": false, "xz": false, "bzip2": false, "aes128": true, "aes256": true, "traditional": true} {
		data := must(os.ReadFile("testdata/" + name + ".zip"))
		if got, err := unpackWith(data, Options{Password: "hunter2"}); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: %d files, %v", name, len(got), err)
		}
		for _, password := range []string{"", "hunter3"} {
			if _, err := unpackWith(data, Options{Password: password}); errors.Is(err, ErrPassword) != locked {
				t.Errorf("%s with the password %q: %v", name, password, err)
			}
		}
		for at := bytes.Index(data, []byte("top/large")); at < bytes.Index(data, []byte("PK\x01\x02")); at += 23 {
			data[at] ^= 1
			if got, err := unpackWith(data, Options{Password: "hunter2"}); err == nil && !maps.Equal(got, want) {
				t.Errorf("%s: damage at %d goes unseen", name, at)
			}
			data[at] ^= 1
		}
	}
}

func TestPieceLargerThanTheTemporarySpace(t *testing.T) {
	const count, size = 8, 200_000
	got, err := unpackWith(gzipped(tarOf(count, size)), Options{Piece: true})
	for i := range count {
		if got[fmt.Sprint(i)] != strings.Repeat(string(rune(i)), size) {
			t.Fatalf("member %d: %v", i, err)
		}
	}
}

type countedFile struct {
	vfs.Memory
	reads, bytes int
}

func (f *countedFile) Bytes(ctx context.Context, off int64, n int, buf []byte) ([]byte, error) {
	f.reads, f.bytes = f.reads+1, f.bytes+n
	return f.Memory.Bytes(ctx, off, n, buf)
}

func TestIndexTakesFewReads(t *testing.T) {
	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	for i := range 5000 {
		must(w.CreateHeader(&zip.FileHeader{Name: fmt.Sprint("top/", i)}))
	}
	check(w.Close())
	for name, c := range map[string]struct {
		data         []byte
		reads, bytes int
	}{
		"small members": {tarOf(2000, 300), 8, 3 << 20},
		"large members": {tarOf(10, 1<<20), 11, 200 << 10},
		"zip":           {zipped.Bytes(), 4, zipped.Len()},
	} {
		system, file := vfs.NewSystem(0), &countedFile{Memory: c.data}
		tree := vfs.NewTree(must(system.Path(".")))
		check(tree.AddFile("a", file.Size(), func(context.Context) (vfs.File, error) { return file, nil }))
		must(Open(t.Context(), system, vfs.Root(tree).Join("a"), Options{})).Close()
		if file.reads > c.reads || file.bytes > c.bytes {
			t.Errorf("%s: %d reads of %d bytes", name, file.reads, file.bytes)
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
