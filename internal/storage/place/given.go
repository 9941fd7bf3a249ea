package place

import (
	"context"
	"errors"
	"fmt"

	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const maxKeyFile = 1 << 20

// resolveDisks takes in what the user has said about disks, objects and keys.
func (p *Place) resolveDisks(ctx context.Context, config Config) error {
	p.disks.Trust, p.disks.Access, p.disks.Connect = config.TrustConfig, config.Access, p.resolver.open
	if err := p.addRoots(ctx, config); err != nil {
		return fmt.Errorf("disk: %w", err)
	}
	for _, name := range config.Objects {
		if err := p.addObjects(ctx, "", name); err != nil {
			return fmt.Errorf("objects: %w", err)
		}
	}
	for disk, name := range config.NamedObjects {
		if err := p.addObjects(ctx, disk, name); err != nil {
			return fmt.Errorf("objects.%s: %w", disk, err)
		}
	}
	for _, key := range config.Keys {
		if err := p.disks.Keys.Add(key); err != nil {
			return fmt.Errorf("encryption_key: %w", err)
		}
	}
	if config.KeyFile != "" {
		if err := p.addKeyFile(ctx, config.KeyFile); err != nil {
			return fmt.Errorf("encryption_key_file: %w", err)
		}
	}
	if config.TrustConfig { // also for a backup that lies in a data directory
		p.disks.TakeKeys(p.finderAround(ctx, p.path).Server, disks.Policy{})
	}
	return nil
}

func (p *Place) addRoots(ctx context.Context, config Config) error {
	for _, name := range config.Disks {
		root, err := p.rootOf(ctx, name)
		if err != nil {
			return err
		}
		p.disks.Unnamed = append(p.disks.Unnamed, root)
	}
	for disk, name := range config.NamedDisks {
		var root vfs.Path
		if name != "" {
			var err error
			if root, err = p.rootOf(ctx, name); err != nil {
				return err
			}
		}
		p.disks.Named[disk] = root
	}
	return nil
}

func (p *Place) resolveNonEmpty(ctx context.Context, name string) (vfs.Path, error) {
	if name == "" {
		return vfs.Path{}, errors.New("the path is empty")
	}
	return p.resolver.resolve(ctx, name)
}

func (p *Place) rootOf(ctx context.Context, name string) (vfs.Path, error) {
	dir, err := p.resolveNonEmpty(ctx, name)
	if err == nil {
		dir, err = p.disks.RootAt(ctx, dir)
	}
	root, _ := splitFreeze(dir)
	return root, err
}

func (p *Place) addObjects(ctx context.Context, disk, name string) error {
	objects, err := p.resolveNonEmpty(ctx, name)
	if err == nil && !objects.Slow() { // a store would list thousands of folders to say so
		_, err = objects.Stat(ctx)
	}
	if err == nil {
		p.disks.AddObjects(ctx, disk, objects)
	}
	return err
}

func (p *Place) addKeyFile(ctx context.Context, name string) error {
	file, err := p.resolver.resolve(ctx, name)
	if err != nil {
		return err
	}
	text, err := file.ReadFile(ctx, maxKeyFile)
	if vfs.IsMissing(err) {
		return errors.New("there is no such file") // whose name may be a key, given in the wrong place
	}
	if err != nil {
		return err
	}
	return p.disks.Keys.AddLines(string(text))
}
