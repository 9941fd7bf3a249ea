package mergetree_test

import (
	"reflect"
	"testing"

	"github.com/mergetree/mergetree"
)

var dsns = map[string]mergetree.Config{
	"/data":                   {Path: "/data"},
	"/50% é#1/what?/x":        {Path: "/50% é#1/what?/x"},
	"/what?":                  {Path: "/what?"},
	"/a?b=c/d?table=t":        {Path: "/a?b=c/d", Table: "t"},
	"file:///a%20b?table=t":   {Path: "/a b", Table: "t"},
	"file://localhost/a":      {Path: "/a"},
	"file:relative/a":         {Path: "relative/a"},
	"d?timezone=Etc/GMT+3":    {Path: "d", Timezone: "Etc/GMT+3"},
	"d?disk=/a&disk=/b%26c&":  {Path: "d", Disks: []string{"/a", "/b&c"}},
	"d?disk.a=/a&disk.b=":     {Path: "d", NamedDisks: map[string]string{"a": "/a", "b": ""}},
	"d?schema=t.sql":          {Path: "d", Schema: "t.sql"},
	"d?max_threads=2&final=1": {Path: "d", Settings: map[string]string{"max_threads": "2", "final": "1"}},
	"d?database=x&base_backup=y&widen_integers=1&max_server_memory_usage=1Gi&tmp_path=z": {
		Path: "d", Database: "x", BaseBackup: "y", WidenIntegers: true, MaxMemory: 1 << 30, TempDir: "z",
	},
}

func TestParseDSN(t *testing.T) {
	for dsn, want := range dsns {
		if got, err := mergetree.ParseDSN(dsn); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v, want %+v", dsn, got, err, want)
		}
	}
	_, err := mergetree.ParseDSN("file://server/data")
	wantError(t, err, "another host")
}

func FuzzParseDSN(f *testing.F) {
	for dsn := range dsns {
		f.Add(dsn)
	}
	f.Fuzz(func(t *testing.T, dsn string) {
		if config, err := mergetree.ParseDSN(dsn); err == nil {
			if _, err := mergetree.NewConnector(config); err != nil {
				t.Errorf("%q parses, but its Config is refused: %v", dsn, err)
			}
		}
	})
}
