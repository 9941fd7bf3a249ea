package part

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestParseName(t *testing.T) {
	for _, want := range []Info{
		{Name: "all_1_2_3", Partition: "all", MinBlock: 1, MaxBlock: 2, Level: 3},
		{Name: "-5-20240301_7_7_0_9", Partition: "-5-20240301", MinBlock: 7, MaxBlock: 7, Mutation: 9},
		{Name: "'10.0.0.1'-1_8_8_1", Partition: "'10.0.0.1'-1", MinBlock: 8, MaxBlock: 8, Level: 1},
		{Name: "patch-c11e-all_3_3_0_2", Partition: "patch-c11e-all", MinBlock: 3, MaxBlock: 3, Mutation: 2},
		{Name: "20180420_20180427_1_1_0", Partition: "201804", MinBlock: 1, MaxBlock: 1, Dated: true, MinDay: 17641, MaxDay: 17648},
	} {
		if got, ok := ParseName(want.Name, want.Dated); !ok || got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	for _, name := range []string{
		"", "detached", "tmp_insert_all_1_1_0", "tmp_1_1_1_0", "tmp-fetch_1_2_2_0", "delete_tmp_all_1_1_0", "all_2_1_0", "all_1_1",
		"all_1_1_0 copy", "all_1__0", "._all_1_1_0", "._1_1_1_0", "20180420_20180527_1_1_0",
	} {
		for _, dated := range []bool{false, true} {
			if got, ok := ParseName(name, dated); ok {
				t.Errorf("%q reads as %+v", name, got)
			}
		}
	}
}

func TestActive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for parts, want := range map[string]string{
		"all_1_1_0 all_2_2_0 all_1_2_1 all_1_2_1_3": "all_1_2_1_3",
		"all_9_9_0 all_10_10_0 all_1_1_0 all_1_1_1": "all_1_1_1 all_9_9_0 all_10_10_0",
		"9_1_1_0 10_2_2_0 9_1_3_1 9_3_3_0":          "10_2_2_0 9_1_3_1",
		"all_1_1_0 all_1_1_0":                       "all_1_1_0",
		"all_1_2_1 all_2_3_1 all_1_1_0 all_3_3_0":   "all_1_2_1 all_2_3_1",
		"all_1_2_1 all_1_4_1 all_4_4_0":             "all_1_4_1 all_1_2_1",
	} {
		var infos []Info
		for name := range strings.FieldsSeq(parts) {
			info, _ := ParseName(name, false)
			infos = append(infos, info)
		}
		for range 10 {
			random.Shuffle(len(infos), func(i, j int) { infos[i], infos[j] = infos[j], infos[i] })
			var got []string
			for _, info := range Active(infos) {
				got = append(got, info.Name)
			}
			if strings.Join(got, " ") != want {
				t.Fatalf("%s: got %s, want %q", parts, got, want)
			}
		}
	}
}

func TestEscape(t *testing.T) {
	if got := Escape("t.é-_@[`{9"); got != "t%2E%C3%A9%2D_%40%5B%60%7B9" {
		t.Errorf("got %s", got)
	}
}

func TestParseTransactions(t *testing.T) {
	const id, none, outside = "(33, 2, x)", "(0, 0, x)", "(1, 1, x)"
	const created = "version: 1\ncreation_tid: " + id
	pending, committed := Transaction{ID: id}, Transaction{ID: id, Committed: true}
	for text, want := range map[string]Transactions{
		created:                        {Creation: pending},
		created + "\ncreation_csn: 34": {Creation: committed},
		created + "\ncreation_csn: 18446744073709551615":                              {Creation: RolledBack},
		created + "\ncreation_csn: 34\nremoval_tid: " + id:                            {committed, pending},
		created + "\ncreation_csn: 34\nremoval_tid: " + id + "\nremoval_tid: " + none: {Creation: committed},
		created + "\ncreation_csn: 34\nremoval_tid: " + id + "\nremoval_csn: 36":      {committed, committed},
		"version: 1\ncreation_tid: " + outside:                                        {Creation: Transaction{outside, true}},
	} {
		if got, err := parseTransactions(text); err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}
