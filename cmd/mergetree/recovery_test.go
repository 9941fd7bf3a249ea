package main

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// partFiles lists the files of a table's parts.
func partFiles(t *testing.T, dir, table string) (files []string) {
	for path := range strings.Lines(try(t, "query", dir, "SELECT path FROM system.parts WHERE table = '"+table+"' FORMAT TSVRaw").out.String()) {
		for _, entry := range must(os.ReadDir(strings.TrimSpace(path))) {
			files = append(files, filepath.Join(strings.TrimSpace(path), entry.Name()))
		}
	}
	return files
}

// damage changes a file, and returns what mends it.
func damage(t *testing.T, path string, change func([]byte) []byte) (mend func()) {
	write := func(data []byte) {
		if err := os.WriteFile(path, data, fs.ModePerm); err != nil {
			t.Fatal(err)
		}
	}
	sound := must(os.ReadFile(path))
	write(change(slices.Clone(sound)))
	return func() { write(sound) }
}

func flipAt(share float64) func([]byte) []byte {
	return func(data []byte) []byte {
		data[int(share*float64(len(data)))] ^= 4
		return data
	}
}

func cutAt(share float64) func([]byte) []byte {
	return func(data []byte) []byte { return data[:int(share*float64(len(data)))] }
}

func named(files []string, name string) string {
	return files[slices.IndexFunc(files, func(path string) bool { return filepath.Base(path) == name })]
}

// In the table wide, each granule of 64 rows has frames of its own.
const chain = "../../internal/scan/testdata/chain.zip"

func TestSalvageLosesOnlyWhatIsDamaged(t *testing.T) {
	dir := fixture.Dir(t, chain)
	files := partFiles(t, dir, "wide")
	for _, c := range []struct {
		file        string
		change      func([]byte) []byte
		count, lost string
	}{
		{"id.bin", flipAt(0.01), "1984\n", "lost rows 0-63 (granule 0) of part all_1_1_0 of default.wide: "},
		{"id.bin", cutAt(0.999), "1984\n", "lost rows 1984-2047 (granule 31) of part all_1_1_0"},
		{"count.txt", flipAt(0), "2048\n", ""},
		{"id.cmrk2", cutAt(0), "0\n", "lost rows 0-2047 (granules 0-31) of part all_1_1_0"},
		{"primary.cidx", flipAt(0.5), "2048\n", ""},
	} {
		mend := damage(t, named(files, c.file), c.change)
		const query = "SELECT count() FROM wide WHERE id < 5000 AND id + mark < 5000"
		status := statusIncomplete
		if c.lost == "" {
			status = 0
		}
		if r := try(t, "query", dir+"?salvage=1", query); r.out.String() != c.count || !strings.Contains(r.err.String(), c.lost) || r.status != status {
			t.Errorf("%s: got %q, %q", c.file, &r.out, &r.err)
		}
		if r := try(t, "query", dir, query); r.status != 1 {
			t.Errorf("%s: without salvage, got %q", c.file, &r.out)
		}
		if r := try(t, "check", dir); r.status != 1 || !strings.Contains(r.out.String(), "DAMAGED default.wide: 1 of 1 part") || !strings.Contains(r.out.String(), c.file) {
			t.Errorf("%s: check gave %q", c.file, &r.out)
		}
		mend()
	}
}

func TestDamageNeverLooksEmpty(t *testing.T) {
	const sums = "SELECT (SELECT sum(rows) FROM system.parts WHERE table = 'wide'), total_rows, read_error != '' FROM system.tables WHERE name = 'wide'"
	for _, c := range []struct{ removed, figures, sums, cause string }{
		{"..", `\? +\?`, "\\N\t\\N\t1\n", "its directory"},
		{"count.txt", `\? +\?`, "\\N\t\\N\t1\n", "file count.txt"},
		{"id.bin", "1 +2048", "2048\t2048\t1\n", "file id.bin"},
	} {
		dir := fixture.Dir(t, chain)
		if err := os.RemoveAll(filepath.Join(filepath.Dir(partFiles(t, dir, "wide")[0]), c.removed)); err != nil {
			t.Fatal(err)
		}
		if r := try(t, "query", dir, sums); r.out.String() != c.sums {
			t.Errorf("without %s: the system tables give %q, %q", c.removed, &r.out, &r.err)
		}
		marked := regexp.MustCompile(`default.wide +MergeTree +` + c.figures + ` .*DAMAGED`)
		if r := try(t, "inspect", dir); r.status != statusIncomplete || !marked.MatchString(r.out.String()) || !strings.Contains(r.out.String(), c.cause) {
			t.Errorf("without %s: status %d, %s%s", c.removed, r.status, &r.out, &r.err)
		}
		if r := try(t, "inspect", dir, "wide"); r.status != statusIncomplete || !strings.Contains(r.out.String(), c.cause) {
			t.Errorf("without %s: status %d, %s%s", c.removed, r.status, &r.out, &r.err)
		}
		if r := try(t, "inspect", dir, "compact"); r.status != 0 {
			t.Errorf("without %s: a sound table has status %d, %s", c.removed, r.status, &r.err)
		}
	}
}

// Whatever is damaged, the rows returned and the rows reported lost are together the table.
func TestSalvageAccountsForEveryRow(t *testing.T) {
	dir, random := fixture.Dir(t, chain), rand.New(rand.NewPCG(1, 2))
	for _, table := range []string{"wide", "compact", "logs"} {
		query := "SELECT _part, _part_offset, * FROM " + table + " ORDER BY 1, 2"
		all, files := slices.Collect(strings.Lines(try(t, "query", dir, query).out.String())), partFiles(t, dir, table)
		for range 40 {
			file, change := files[random.IntN(len(files))], []func(float64) func([]byte) []byte{flipAt, cutAt}[random.IntN(2)]
			mend := damage(t, file, change(random.Float64()))
			r := try(t, "query", "--stats", dir+"?salvage=1", query)
			want := slices.Clone(all)
			for _, loss := range slices.Backward(r.stats(t).Lost) {
				ofPart := func(row string) bool { return strings.HasPrefix(row, loss.Part+"\t") }
				if first := slices.IndexFunc(want, ofPart) + loss.FirstRow; loss.Granules > 0 {
					want = slices.Delete(want, first, first+loss.Rows)
				} else {
					want = slices.DeleteFunc(want, ofPart)
				}
			}
			if r.out.String() != strings.Join(want, "") {
				t.Errorf("%s: the rows differ; %s", file, &r.err)
			}
			if len(want) < len(all) && try(t, "check", dir, table).status != 1 {
				t.Errorf("%s: check finds nothing, but %s", file, &r.err)
			}
			mend()
		}
	}
}

func TestSalvageRefusesWhatCouldBeWrong(t *testing.T) {
	for _, c := range []struct{ fixture, parts, suffix, refusal string }{
		{"scan/final/testdata/replacing.zip", "engine = 'ReplacingMergeTree'", " FINAL", "with FINAL"},
		{"scan/testdata/history.zip", "", "", "lost patch part"},
	} {
		dir := fixture.Dir(t, "../../internal/"+c.fixture)
		found := strings.Fields(try(t, "query", dir, "SELECT table, path FROM system.parts WHERE "+c.parts+" LIMIT 1 FORMAT TSVRaw").out.String())
		if c.parts == "" {
			found = patchPart(t, dir)
		}
		for _, file := range must(os.ReadDir(found[1])) {
			damage(t, filepath.Join(found[1], file.Name()), cutAt(0))
		}
		if r := try(t, "query", dir+"?salvage=1", "SELECT * FROM "+found[0]+c.suffix); r.status != 1 || !strings.Contains(r.err.String(), c.refusal) {
			t.Errorf("%s: got %q", c.fixture, &r.err)
		}
	}
}

// patchPart returns a table that has a patch part, and the path of that.
func patchPart(t *testing.T, dir string) []string {
	for line := range strings.Lines(try(t, "query", dir, "SELECT table, path FROM system.parts FORMAT TSVRaw").out.String()) {
		fields := strings.Fields(line)
		if patches := must(filepath.Glob(filepath.Join(fields[1], "..", "patch-*"))); patches != nil {
			return []string{fields[0], patches[len(patches)-1]}
		}
	}
	t.Fatal("the fixture has no patch part")
	return nil
}
