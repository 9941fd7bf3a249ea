package catalog

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// eachPart joins what describe says about each part of a table.
func eachPart(c *Catalog, name string, describe func(*TablePart) (string, error)) (string, error) {
	table, err := c.Table(context.Background(), "", name)
	if err != nil {
		return "", err
	}
	snapshot, err := table.Snapshot(context.Background())
	if err != nil {
		return "", err
	}
	var answers []string
	for _, p := range snapshot.Parts {
		answer, err := describe(p)
		if err != nil {
			return "", err
		}
		answers = append(answers, answer)
	}
	return strings.Join(answers, " "), nil
}

func storedNames(c *Catalog, table, column string) (string, error) {
	return eachPart(c, table, func(p *TablePart) (string, error) {
		stored, err := p.Stored(context.Background(), column)
		if stored == nil {
			return "-", err
		}
		return stored.Name, nil
	})
}

func TestStoredNames(t *testing.T) {
	files := load("history")
	c := open(t, Config{FS: files})
	for column, want := range map[string]string{
		"widened": "widened widened widened",
		"dropped": "- - dropped",
		"n.m":     "- - n.m",
		"cleared": "- cleared cleared",
		"added":   "- - added",
	} {
		expect(t, must(storedNames(c, "altered", column)), want)
	}
	expect(t, must(storedNames(c, "renamed", "b")), "a b")
	expect(t, must(storedNames(c, "renamed", "a")), "- -")
	expect(t, must(storedNames(open(t, Config{FS: files, Path: "backups/pending"}), "renamed", "b")), "a b")
}

func TestTrustInIndexes(t *testing.T) {
	c := open(t, Config{FS: load("history")})
	for table, want := range map[string]string{
		"altered": "key,on_e key,on_e key,on_widened,on_e,again",
		"renamed": "key,on_a key,on_a",
		"patched": "key,on_w key,on_v,on_w",
	} {
		expect(t, must(eachPart(c, table, func(p *TablePart) (string, error) {
			var trusted []string
			if must(p.TrustsKey(t.Context(), p.table.PrimaryKey)) {
				trusted = append(trusted, "key")
			}
			for _, index := range p.table.Indexes {
				if must(p.TrustsIndex(t.Context(), index)) {
					trusted = append(trusted, index.Name)
				}
			}
			return strings.Join(trusted, ","), nil
		})), want)
	}
}

func TestPatchesFollowMerges(t *testing.T) {
	got := must(eachPart(open(t, Config{FS: load("history")}), "patched", func(p *TablePart) (string, error) {
		return fmt.Sprint(p.Name, ":", len(p.Patches)), nil
	}))
	expect(t, got, "all_1_2_1:1 all_5_5_0:0")
}

func TestEmptyPartsCover(t *testing.T) {
	files := load("history")
	expect(t, outcome(Config{FS: files}, "emptied"), "2_2_2_0_3:1")
	move(files, "data/h/emptied/1_1_1_0_3", "")
	expect(t, outcome(Config{FS: files}, "emptied"), "1_1_1_0:1 2_2_2_0_3:1")
}

func TestTransactions(t *testing.T) {
	const begun = "version: 1\ncreation_tid: (33, 2, 9b9c1f9e-0000-4000-8000-000000000000)"
	files := load("history")
	for state, want := range map[string]string{
		begun:                        "all_1_1_0:1 all_2_2_0:1 all_5_5_0:1",
		begun + "\ncreation_csn: 34": "all_1_2_1:2 all_5_5_0:1",
		begun + "\ncreation_csn: 34\nremoval_csn: 35": "all_5_5_0:1",
		"": "error: part all_1_2_1, file txn_version.txt: corrupt data",
	} {
		files["data/h/patched/all_1_2_1/txn_version.txt"] = text(state)
		expect(t, outcome(Config{FS: files}, "patched"), want)
	}

	files["data/h/patched/all_1_2_1/txn_version.txt"] = text(begun)
	files["data/h/patched/all_5_5_0/txn_version.txt"] = text(begun + "\ncreation_csn: 34")
	expect(t, outcome(Config{FS: files}, "patched"), "all_1_2_1:2 all_5_5_0:1")

	files["data/h/patched/all_5_5_0/txn_version.txt.tmp"] = text("")
	move(files, "data/h/patched/all_1_2_1/txn_version.txt", "data/h/patched/all_1_2_1/txn_version.txt.tmp")
	expect(t, outcome(Config{FS: files}, "patched"), "all_1_1_0:1 all_2_2_0:1 all_5_5_0:1")
}

func TestAmbiguousColumnsAreRefused(t *testing.T) {
	files := load("server")
	edit(files, eventsDir+"/202402_3_3_0/columns.txt", "Decimal(9, 2)", "Decimel(9, 2)")
	if got, err := storedNames(open(t, Config{FS: files}), "events", "price"); !errors.Is(err, errs.ErrCorrupt) {
		t.Errorf("a flipped bit in a type: %s, %v", got, err)
	}

	files = load("history")
	move(files, "data/h/renamed/mutation_2.txt", "")
	expect(t, must(storedNames(open(t, Config{FS: files}), "renamed", "b")), "- b")
	edit(files, "metadata/h/renamed.sql", "MergeTree", "ReplicatedMergeTree")
	if got, err := storedNames(open(t, Config{FS: files}), "renamed", "b"); !errors.Is(err, errs.ErrUnsupported) {
		t.Errorf("what may be a replicated table's pending rename: %s, %v", got, err)
	}
}

var mutationCases = []struct{ text, partition, want string }{
	{"commands: (DROP COLUMN c)", "all", "true"},
	{"commands: DELETE WHERE ???", "all", "no commands"},
	{"commands: (DROP COLUMN", "all", "error: corrupt data"},
	{"commands: (DRO COLUMN c)", "all", "error: not supported"},
	{"commands: (MATERIALIZE TTL), (DROP PROJECTION p), (APPLY DELETED MASK), (REWRITE PARTS)", "all", "no commands"},
	{"command: (DROP COLUMN c)", "all", "error: corrupt data"},
	{"block number: 1\ncommands: (DROP COLUMN c)", "all", "done"},
	{"block number: 0\nblock numbers count: 1\n7\t9\ncommands: (DROP COLUMN c)", "7", "true"},
	{`commands: (CLEAR COLUMN c IN PARTITION (\'2020-01-02\', -1))`, "20200102--1", "true"},
	{`commands: (CLEAR COLUMN c IN PARTITION ID \'8\')`, "7", "false"},
	{"commands: (CLEAR COLUMN c IN PARTITION tuple())", "all", "true"},
	{`commands: (CLEAR COLUMN c IN PARTITION \'x\')`, strings.Repeat("a", 32), "error: not supported"},
}

func mutationOutcome(text, partition string) string {
	info := part.Info{Partition: partition, MinBlock: 1}
	m, err := parseMutation("format version: 1\n"+text+"\n", 2)
	switch {
	case err != nil:
		return "error: " + err.Error()
	case len(m.commands) == 0:
		return "no commands"
	case !m.pendingFor(info):
		return "done"
	}
	reached, err := reaches(m.commands[0], info)
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprint(reached)
}

func TestMutationFiles(t *testing.T) {
	for _, c := range mutationCases {
		expect(t, mutationOutcome(c.text, c.partition), c.want)
	}
}

func FuzzMutation(f *testing.F) {
	for _, c := range mutationCases {
		f.Add(c.text, c.partition)
	}
	f.Fuzz(func(t *testing.T, text, partition string) {
		if got := mutationOutcome(text, partition); strings.Contains(got, "internal error") {
			t.Error(got)
		}
	})
}
