package serverconfig

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const server = `<?xml version="1.0"?>
<!-- <timezone>UTC</timezone> -->
<yandex>
	<timezone>
		Asia/Tokyo
	</timezone>
	<path>/srv/ch/</path>
	<default_database from_env="UNSET"/>
	<user_defined_path>/srv/functions/</user_defined_path>
	<macros><shard>01</shard><sealed encrypted_by="AES_128_GCM_SIV">9600</sealed></macros>
	<merge_tree><storage_policy>tiered</storage_policy><share_nested_offsets>0</share_nested_offsets></merge_tree>
	<replicated_merge_tree><storage_policy>shared</storage_policy></replicated_merge_tree>
	<storage_configuration>
		<disks>
			<cold><path>/mnt/cold/</path></cold>
			<s3><type>s3</type><secret_access_key>hunter2</secret_access_key></s3>
		</disks>
		<policies><tiered><volumes>
			<hot><disk>default</disk><disk>cold</disk><max_data_part_size_bytes>1</max_data_part_size_bytes></hot>
			<far><disk>s3</disk></far>
		</volumes></tiered></policies>
	</storage_configuration>
	<remote_servers><c>
		<secret>hunter2</secret>
		<shard><replica><host>a</host><port>9000</port><password>hunter2</password></replica><replica><host>b</host></replica></shard>
		<node><host>c</host></node>
	</c></remote_servers>
</yandex>`

const users = `<clickhouse>
	<profiles>
		<default><final>1</final><join_use_nulls>1</join_use_nulls></default>
		<base><profile>own</profile><final>0</final><transform_null_in>0</transform_null_in></base>
		<own><profile>base</profile><transform_null_in>1</transform_null_in></own>
	</profiles>
	<users><default><password>hunter2</password><profile>own</profile></default></users>
</clickhouse>`

func read(t *testing.T, files map[string]string) *Config {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[Folder+"/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	system := vfs.NewSystem(0)
	defer system.Close()
	dir, err := system.PathIn(fsys, ".")
	if err != nil {
		t.Fatal(err)
	}
	return Read(t.Context(), dir, new(vfs.Watch))
}

func TestRead(t *testing.T) {
	want := &Config{
		Path: "/srv/ch/", Timezone: "Asia/Tokyo", UserDefinedPath: "/srv/functions/",
		Macros:   map[string]string{"shard": "01"},
		Clusters: map[string][]Shard{"c": {{{Host: "a", Port: "9000"}, {Host: "b"}}, {{Host: "c"}}}},
		Disks: map[string]Disk{"cold": {Type: "local", Path: "/mnt/cold/"}, "s3": {
			Type: "s3", Storage: "s3", MetadataType: "local", Settings: map[string]bucket.Secret{"type": "s3", "secret_access_key": "hunter2"},
		}},
		Policies: map[string][]string{"tiered": {"default", "cold", "s3"}},
		Rollups:  map[string][]Pattern{},
		Profile:  map[string]string{"final": "0", "join_use_nulls": "1", "transform_null_in": "1"},

		mergeTree:           map[string]string{"storage_policy": "tiered", "share_nested_offsets": "0"},
		replicatedMergeTree: map[string]string{"storage_policy": "shared"},
	}
	for _, files := range []map[string]string{
		{"config.xml": server, "users.xml": users},
		{"a_dictionary.xml": "<clickhouse><dictionary/></clickhouse>", "people.xml": users, "main.xml": "\uFEFF" + server},
	} {
		if got := read(t, files); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
	if got := fmt.Sprint(want.TableDefaults(true)); got != "map[share_nested_offsets:0 storage_policy:shared]" {
		t.Errorf("a replicated table has the defaults %s", got)
	}
}

func TestCutFileGivesOnlyWholeElements(t *testing.T) {
	whole := read(t, map[string]string{"config.xml": server})
	zoneEnd := strings.LastIndex(server, "</timezone>") + len("</timezone>")
	for size := range len(server) {
		got := read(t, map[string]string{"config.xml": server[:size]})
		if (got.Timezone == whole.Timezone) != (size >= zoneEnd) || len(got.Policies) > 0 && !reflect.DeepEqual(got.Policies, whole.Policies) {
			t.Fatalf("cut to %d bytes: %+v", size, got)
		}
	}
}
