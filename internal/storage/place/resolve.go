package place

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/storage/remote"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A resolver turns what the user names into paths, and keeps one client for each bucket.
type resolver struct {
	local   func(name string) (vfs.Path, error)
	access  bucket.Access
	fetcher *remote.Fetcher
	budget  *memory.Budget

	mu       sync.Mutex
	buckets  map[bucket.Address]*remote.FS // nil once closed
	unpaid   int64                         // the fetcher's cache, until a store is opened
	endpoint bucket.Scheme                 // that the user's endpoint has served
}

func newResolver(system *vfs.System, config Config) *resolver {
	cacheBytes := cmp.Or(config.FetchedBytes, remote.DefaultCacheBytes)
	r := &resolver{
		local: system.Path, access: config.Access, budget: config.Budget, unpaid: cacheBytes,
		fetcher: remote.NewFetcher(cacheBytes), buckets: map[bucket.Address]*remote.FS{},
	}
	if config.FS != nil {
		top, _ := system.PathIn(config.FS, "") // which is always valid
		r.local = top.Resolve
	}
	return r
}

// resolve returns the place of a path or a URL that the user gave. What the data names must never
// come here, since it could make us connect.
func (r *resolver) resolve(ctx context.Context, name string) (vfs.Path, error) {
	if !bucket.IsURL(name) {
		return r.local(name)
	}
	location, err := bucket.Parse(name, r.access)
	if err == nil {
		err = r.checkEndpoint(name, location)
	}
	if err != nil {
		return vfs.Path{}, err
	}
	return r.open(ctx, location)
}

// checkEndpoint keeps one vendor's credentials from the endpoint that was meant for another's store.
func (r *resolver) checkEndpoint(name string, location bucket.Location) error {
	if own, _ := bucket.Parse(name, bucket.Access{}); r.access.Endpoint == "" || own.Endpoint != "" {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.endpoint != "" && r.endpoint != location.Scheme {
		return errors.New("the endpoint cannot serve two kinds of store; write one of them as an https URL")
	}
	r.endpoint = location.Scheme
	return nil
}

// open returns the place of a key in a bucket. For one that a server has recorded, and that the user
// has allowed, [bucket.ParseS3] and [bucket.ParseAzure] give the location.
func (r *resolver) open(ctx context.Context, location bucket.Location) (vfs.Path, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.buckets == nil {
		return vfs.Path{}, fs.ErrClosed
	}
	store := r.buckets[location.Address]
	if store == nil {
		if err := r.budget.Reserve(r.unpaid); err != nil {
			return vfs.Path{}, err
		}
		r.unpaid = 0
		client, err := bucket.Open(ctx, location.Address)
		if err != nil {
			return vfs.Path{}, err
		}
		store = r.fetcher.FS(client, location.Address.String())
		r.buckets[location.Address] = store
	}
	return store.Path(location.Key)
}

func (r *resolver) close() {
	r.mu.Lock()
	r.buckets = nil
	r.mu.Unlock()
	r.fetcher.Close()
}
