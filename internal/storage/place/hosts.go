package place

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A Host is the files of one server, or of one shard of a BACKUP ON CLUSTER.
type Host struct {
	*Place
	Name string // for messages
	// In a BACKUP ON CLUSTER, the number of the shard and the highest that the backup has; else 0.
	Number, Listed int
}

// Hosts returns those that the place is made of, which may be just itself.
func (p *Place) Hosts(ctx context.Context, w *vfs.Watch) (hosts []Host, err error) {
	if p.several != nil {
		for _, given := range p.several {
			own, err := given.Hosts(ctx, w)
			if err != nil {
				return nil, err
			}
			hosts = append(hosts, own...)
		}
		return hosts, nil
	}
	layout, err := p.detect(ctx, w)
	c, ok := layout.(*cluster)
	switch {
	case err != nil:
		return nil, err
	case !ok:
		return []Host{{Place: p, Name: p.path.String()}}, nil
	case len(c.opened) == 1:
		return []Host{{p, p.path.String(), c.opened[0], c.listed}}, nil
	}
	for _, number := range c.opened {
		shard := &Place{origin: p.origin}
		shard.onlyShard = strconv.Itoa(number)
		known, _ := p.shards.LoadOrStore(number, shard)
		hosts = append(hosts, Host{known.(*Place), fmt.Sprintf("shard %d of %s", number, p.path), number, c.listed})
	}
	return hosts, nil
}

// addShards opens the places of other servers.
func (p *Place) addShards(ctx context.Context, names []string) (err error) {
	several := []*Place{{origin: p.origin}}
	for _, name := range names {
		other := &Place{origin: p.origin}
		if name == "" {
			return errors.New("shard: the path is empty")
		}
		if other.path, err = p.resolver.resolve(ctx, name); err != nil {
			return fmt.Errorf("shard: %w", err)
		}
		other.disks = p.disks.ForOtherServer()
		if !slices.ContainsFunc(several, func(known *Place) bool { return known.path.Same(other.path) }) {
			several = append(several, other)
		}
	}
	if len(names) == 0 {
		return nil
	}
	p.several = several
	return checkOneZone(ctx, several)
}

// checkOneZone refuses servers that would make other dates of one DateTime.
func checkOneZone(ctx context.Context, places []*Place) error {
	var first *Place
	for _, server := range places {
		switch zone := server.Server(ctx).Timezone; {
		case zone == "":
		case first == nil:
			first = server
		case zone != first.Server(ctx).Timezone:
			return errs.Unsupported("%s is in the time zone %s, but %s in %s", first.path, first.Server(ctx).Timezone, server.path, zone)
		}
	}
	return nil
}

// servers is the places that the user named, in order.
type servers struct{ union }

func (p *Place) detectEach(ctx context.Context, w *vfs.Watch) (layout, error) {
	var all servers
	for _, given := range p.several {
		found, err := given.detect(ctx, w)
		if err != nil {
			return nil, err
		}
		all.union = append(all.union, found)
	}
	return all, nil
}

func (s servers) locate(ctx context.Context, key Key, w *vfs.Watch) (TableSpec, bool, error) {
	spec, found, err := s.union.locate(ctx, key, w)
	spec.Sharded = true
	return spec, found, err
}

// A union has the databases and tables of all its members, and otherwise is as the first.
type union []layout

func (u union) first() layout                            { return firstOf(u[0]) }
func (u union) preferred() string                        { return u[0].preferred() }
func (u union) home() vfs.Path                           { return u[0].home() }
func (u union) hint(ctx context.Context, key Key) string { return u[0].hint(ctx, key) }

// firstOf returns the layout of the first server, if there are several.
func firstOf(l layout) layout {
	if u, ok := l.(interface{ first() layout }); ok {
		return u.first()
	}
	return l
}

func (u union) databases(ctx context.Context, w *vfs.Watch) ([]string, error) {
	return u.names(func(member layout) ([]string, error) { return member.databases(ctx, w) })
}

func (u union) tables(ctx context.Context, database string, w *vfs.Watch) ([]string, error) {
	return u.names(func(member layout) ([]string, error) { return member.tables(ctx, database, w) })
}

func (u union) names(list func(layout) ([]string, error)) (all []string, err error) {
	for _, member := range u {
		names, err := list(member)
		if err != nil {
			return nil, err
		}
		all = append(all, names...)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// locate prefers a member that has the table's definition to one that has only parts.
func (u union) locate(ctx context.Context, key Key, w *vfs.Watch) (first TableSpec, found bool, err error) {
	for _, member := range u {
		spec, has, err := member.locate(ctx, key, w)
		if err != nil || has && spec.Defined() {
			return spec, has, err
		}
		if has && !found {
			first, found = spec, true
		}
	}
	return first, found, nil
}
