package serverconfig

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/bucket"
)

// A Disk is an entry of the storage configuration, or the arguments of disk(...).
type Disk struct {
	Type  string // "local", "s3", "object_storage", "cache", "encrypted" and so on
	Path  string
	Wraps string // the disk beneath a cache or an encrypted disk

	// These are for an object disk.
	Storage      string // where its objects are: "s3", "azure", "web", "local" and so on
	MetadataType string // "local" if it keeps stubs, or "plain", "plain_rewritable" or "web"
	MetadataPath string // of the stubs

	// These are to be used only if the user trusts the configuration.
	Keys     []bucket.Secret          // of an encrypted disk
	Settings map[string]bucket.Secret // all that an object disk states, such as its endpoint
}

// A Property is an element or an argument of a disk, such as its type. Keys come several times.
type Property struct{ Name, Value string }

// NewDisk returns the disk that has the given properties. Of two with one name the first counts.
func NewDisk(properties []Property) Disk {
	values := map[string]bucket.Secret{}
	for _, p := range slices.Backward(properties) {
		values[p.Name] = bucket.Secret(p.Value)
	}
	text := func(name string) string { return string(values[name]) }
	disk := Disk{Type: cmp.Or(text("type"), "local"), Path: text("path"), Wraps: text("disk"), Keys: keysAmong(properties)}
	if disk.Type == "local" || disk.IsWrapper() {
		return disk
	}
	kind := disk.Type // such as s3_plain_rewritable or azure_blob_storage
	if kind == "object_storage" {
		kind = cmp.Or(text("object_storage_type"), kind)
	}
	implied := "local"
	if i := strings.Index(kind, "_plain"); i >= 0 {
		implied = kind[i+1:]
	} else if kind == "web" {
		implied = kind
	}
	disk.Storage, _, _ = strings.Cut(kind, "_")
	disk.MetadataType, disk.MetadataPath, disk.Settings = cmp.Or(text("metadata_type"), implied), text("metadata_path"), values
	return disk
}

// IsWrapper reports whether the disk keeps its files on another.
func (d Disk) IsWrapper() bool { return d.Type == "cache" || d.Type == "encrypted" }

// HasStubs reports whether the disk is an object disk that keeps its folders on the server's machine.
func (d Disk) HasStubs() bool { return d.MetadataType == "local" }

func keysAmong(properties []Property) (keys []bucket.Secret) {
	for _, p := range properties {
		if name := strings.TrimPrefix(p.Name, "current_"); name == "key" || name == "key_hex" {
			keys = append(keys, bucket.Secret(p.Value))
		}
	}
	return keys
}

func (e *element) properties() (all []Property) {
	for _, child := range e.Children {
		if value := child.value(); value != "" {
			all = append(all, Property{child.name(), value})
		}
	}
	return all
}
