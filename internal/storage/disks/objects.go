package disks

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/storage/disks/rewritable"
	"github.com/mergetree/mergetree/internal/storage/disks/stub"
	"github.com/mergetree/mergetree/internal/storage/disks/web"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

type objectsKey struct {
	disk     string
	recorded vfs.Path
}

// stubObjects returns where the stubs of a disk lead. d is nil if nothing says which disk it is.
func (f Finder) stubObjects(ctx context.Context, d disk) *stub.Objects {
	objects, key := &stub.Objects{}, objectsKey{}
	if d == nil {
		d = disk{{}}
	}
	if named, ok := f.namedObjects(d); ok {
		objects.Roots, key.recorded = []vfs.Path{named}, named
	} else {
		objects.Roots = slices.Clone(f.Given.Objects)
		if d.base().Type == "" { // the user may know it by another name
			for _, name := range slices.Sorted(maps.Keys(f.Given.NamedObjects)) {
				objects.Roots = append(objects.Roots, f.Given.NamedObjects[name])
			}
		}
		if key.recorded, objects.Unknown = f.recordedObjects(ctx, d, "objects"); objects.Unknown == nil {
			objects.Roots = append(objects.Roots, key.recorded)
			if old := d.base().Settings["key_compatibility_prefix"]; old != "" { // for the stubs from before a key_template
				objects.Roots = append(objects.Roots, join(key.recorded, string(old)))
			}
		}
	}
	key.disk = d.name()
	g := f.Given
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.followed[key] == nil {
		g.followed[key] = objects
	}
	return g.followed[key]
}

// namedObjects takes the name of a cache or an encrypted disk for that of the object disk beneath it.
func (f Finder) namedObjects(d disk) (vfs.Path, bool) {
	for _, l := range slices.Backward(d) {
		if objects, ok := f.Given.NamedObjects[l.name]; ok {
			return objects, true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Given.NamedObjects)) {
		if namedDisk(f.Server, name).base().name == d.base().name {
			return f.Given.NamedObjects[name], true
		}
	}
	return vfs.Path{}, false
}

// remoteRoot returns the root of a disk that keeps its folders among its objects.
func (f Finder) remoteRoot(ctx context.Context, d disk) (root vfs.Path, err error) {
	root, named := f.namedObjects(d)
	if !named {
		if root, err = f.recordedObjects(ctx, d, "disk"); err != nil {
			return root, err
		}
	}
	switch kind := d.base().MetadataType; kind {
	case "plain_rewritable":
		root = f.Given.mount(root, rewritable.Open)
	case "web":
		if root.Slow() { // a local copy is listed as any folder is
			root = f.Given.mount(root, web.Open)
		}
	case "plain":
	default:
		return vfs.Path{}, errs.Unsupported("%s has the metadata_type %s", title(d), kind)
	}
	return join(root, d.below()), nil
}

// recordedObjects returns where the server had a disk's objects, if we may follow that. Otherwise the
// error says what to give, and unnamedKey is the DSN key for a disk that has no name.
func (f Finder) recordedObjects(ctx context.Context, d disk, unnamedKey string) (vfs.Path, error) {
	base := d.base()
	hint := ""
	switch base.Storage {
	case "local": // which needs no connection and no secret, so the rule is that of a local disk
		if root := f.follow(base.Path); root != (vfs.Path{}) && root.IsDir(ctx) {
			return root, nil
		}
	case "s3", "azure", "web":
		if f.Given.Trust {
			return f.connect(ctx, d)
		}
		hint = ", or use the endpoint and credentials that the server has recorded with trust_config=1"
	}
	key := unnamedKey
	if d.objectsName() != "" {
		key = "objects." + d.objectsName()
	}
	return vfs.Path{}, errs.Unsupported("%s is object storage; give the path or URL of its objects in the DSN, as in %s=PATH%s", title(d), key, hint)
}

// objectsName is the name that messages give to an object disk.
func (d disk) objectsName() string { return cmp.Or(d.base().name, d.name()) }

func title(d disk) string {
	if d.objectsName() == "" {
		return "its disk"
	}
	return "disk " + d.objectsName()
}

func (f Finder) connect(ctx context.Context, d disk) (root vfs.Path, err error) {
	location, err := f.endpoint(d.base())
	if err == nil {
		root, err = f.Given.Connect(ctx, location)
	}
	if err != nil {
		return vfs.Path{}, fmt.Errorf("the recorded endpoint of %s: %w", title(d), err)
	}
	return root, nil
}

// endpoint reads a disk's settings. Where they have no credentials, the user's serve.
func (f Finder) endpoint(l layer) (bucket.Location, error) {
	access, settings := f.Given.Access, l.Settings
	text := func(name string) string { return f.Server.Expand(string(settings[name])) }
	switch l.Storage {
	case "web":
		return bucket.Parse(text("endpoint"), bucket.Access{Timeout: access.Timeout})
	case "azure":
		access.AccountName, access.AccountKey = cmp.Or(text("account_name"), access.AccountName), cmp.Or(settings["account_key"], access.AccountKey)
		if endpoint := text("endpoint"); endpoint != "" { // which has the container
			return bucket.ParseAzure(endpoint, text("endpoint_subpath"), access)
		}
		return bucket.ParseAzure(cmp.Or(text("connection_string"), text("storage_account_url")), text("container_name"), access)
	}
	if id, secret := settings["access_key_id"], settings["secret_access_key"]; id != "" && secret != "" {
		access.AccessKeyID, access.SecretAccessKey, access.SessionToken = id, secret, settings["session_token"]
	}
	access.Region, access.Anonymous = cmp.Or(text("region"), access.Region), access.Anonymous || isOn(text("no_sign_request"))
	location, err := bucket.ParseS3(text("endpoint"), access)
	location.Key = path.Join(location.Key, text("endpoint_subpath"))
	return location, err
}
