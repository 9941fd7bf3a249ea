// Package serverconfig reads the merged configuration that a server leaves in the folder
// preprocessed_configs of its data directory.
//
// Those files hold passwords and keys in clear, and may be unreadable, cut short or absent. So only
// the facts in [Config] are kept, its secrets do not print, and nothing here fails: what cannot be
// read is not recorded.
package serverconfig

import (
	"cmp"
	"maps"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/bucket"
)

// A Config is what a server recorded about itself. An empty field says that nothing is recorded.
// It never changes.
type Config struct {
	Path            string // of the data directory, on the server's machine
	Timezone        string
	DefaultDatabase string
	Macros          map[string]string
	Clusters        map[string][]Shard
	UserDefinedPath string // of the SQL functions
	// IsFixture is set in a directory that mergetreetest has made. It is the whole of every cluster,
	// and keeps the rows of Memory tables in files.
	IsFixture bool

	Disks        map[string]Disk
	Policies     map[string][]string // the names of the disks of all volumes
	DatabaseDisk string              // holds the definitions in place of the data directory
	CodecKeys    []bucket.Secret     // to be used only if the user trusts the configuration

	Rollups map[string][]Pattern // the rules of GraphiteMergeTree tables, by the name of their element

	// Profile is the settings that the user named default queries with.
	Profile map[string]string

	mergeTree, replicatedMergeTree map[string]string
	hosts, ports                   []string // that the server gives as its own
}

// A Shard is the replicas that hold one share of a cluster's rows.
type Shard []Replica

// A Replica is the address of a server.
type Replica struct {
	Host, Port string
	Database   string // where tables lie whose database is not named
	User       string
	// These are the same for all replicas of a shard, and empty if it does not state them.
	ShardName, Weight, InternalReplication string
}

// TableDefaults returns the settings of a MergeTree table that states none. The map is the caller's.
func (c *Config) TableDefaults(replicated bool) map[string]string {
	defaults := map[string]string{}
	maps.Copy(defaults, c.mergeTree)
	if replicated {
		maps.Copy(defaults, c.replicatedMergeTree)
	}
	return defaults
}

func newConfig(main, users *element) *Config {
	storage := main.child("storage_configuration")
	c := &Config{
		Path:            main.child("path").value(),
		Timezone:        main.child("timezone").value(),
		DefaultDatabase: main.child("default_database").value(),
		Macros:          main.child("macros").values(),
		Clusters:        map[string][]Shard{},
		UserDefinedPath: main.child("user_defined_path").value(),
		IsFixture:       main.has("mergetree_fixture"),
		Disks:           map[string]Disk{},
		Policies:        map[string][]string{},
		DatabaseDisk:    main.child("database_disk").child("disk").value(),
		Rollups:         rollupsOf(main),
		Profile:         defaultProfile(main, users),

		mergeTree:           main.child("merge_tree").values(),
		replicatedMergeTree: main.child("replicated_merge_tree").values(),
	}
	c.hosts, c.ports = ownAddresses(main)
	for _, disk := range storage.child("disks").Children {
		c.Disks[disk.name()] = NewDisk(disk.properties())
	}
	for _, codec := range main.child("encryption_codecs").Children {
		c.CodecKeys = append(c.CodecKeys, keysAmong(codec.properties())...)
	}
	for _, policy := range storage.child("policies").Children {
		for _, volume := range policy.child("volumes").Children {
			for _, disk := range volume.Children {
				if isDiskElement(disk.name()) {
					c.Policies[policy.name()] = append(c.Policies[policy.name()], disk.value())
				}
			}
		}
	}
	for _, cluster := range main.child("remote_servers").Children {
		c.Clusters[cluster.name()] = shardsOf(cluster)
	}
	return c
}

// isDiskElement accepts <disk2> as well as <disk>, as the server does.
func isDiskElement(name string) bool { return strings.HasPrefix(name, "disk") }

func shardsOf(cluster *element) (shards []Shard) {
	replicaOf := func(shard, replica *element) Replica {
		own, shared := replica.values(), shard.values()
		return Replica{
			Host: own["host"], Port: own["port"], Database: own["default_database"], User: own["user"],
			ShardName: shared["name"], Weight: shared["weight"], InternalReplication: shared["internal_replication"],
		}
	}
	for _, e := range cluster.Children {
		switch e.name() {
		case "node": // a shard of one replica
			shards = append(shards, Shard{replicaOf(e, e)})
		case "shard":
			var shard Shard
			for _, replica := range e.children("replica") {
				shard = append(shard, replicaOf(e, replica))
			}
			shards = append(shards, shard)
		}
	}
	return shards
}

// defaultProfile lays the default user's profile over the one that all users start from.
func defaultProfile(main, users *element) map[string]string {
	settings, applied := map[string]string{}, map[string]bool{}
	var apply func(name string)
	apply = func(name string) {
		if applied[name] {
			return
		}
		applied[name] = true
		profile := users.child("profiles").child(name)
		for _, parent := range profile.children("profile") {
			apply(parent.value())
		}
		maps.Copy(settings, profile.values())
	}
	apply(cmp.Or(main.child("default_profile").value(), "default"))
	apply(users.child("users").child("default").child("profile").value())
	delete(settings, "profile")
	return settings
}
