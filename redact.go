package mergetree

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/bucket"
)

// These have the fields, and not the methods.
type (
	printedConfig Config
	printedStore  Store
)

// Format prints c without its secrets.
func (c Config) Format(f fmt.State, verb rune) {
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), c.redacted())
}

// LogValue gives package slog c without its secrets.
func (c Config) LogValue() slog.Value { return slog.AnyValue(c.redacted()) }

// Format prints s without its secrets.
func (s Store) Format(f fmt.State, verb rune) {
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), s.redacted())
}

// LogValue gives package slog s without its secrets.
func (s Store) LogValue() slog.Value { return slog.AnyValue(s.redacted()) }

// Format leaves out the connector's options, which hold the secrets too.
func (*connector) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, "mergetree connector") }

func (c Config) redacted() printedConfig {
	c.Store = Store(c.Store.redacted())
	c.Path, c.Schema, c.BaseBackup = bucket.Redact(c.Path), bucket.Redact(c.Schema), bucket.Redact(c.BaseBackup)
	c.ObjectDiskPath, c.Shards = bucket.Redact(c.ObjectDiskPath), redactPaths(c.Shards)
	hide(&c.BackupPassword)
	c.Disks, c.NamedDisks = redactPaths(c.Disks), redactNamedPaths(c.NamedDisks)
	c.Objects, c.NamedObjects = redactPaths(c.Objects), redactNamedPaths(c.NamedObjects)
	c.EncryptionKeys, c.EncryptionKeyFile = slices.Repeat([]string{bucket.Hidden}, len(c.EncryptionKeys)), bucket.Redact(c.EncryptionKeyFile)
	return printedConfig(c)
}

func (s Store) redacted() printedStore {
	hide(&s.AccessKeyID, &s.SecretAccessKey, &s.SessionToken, &s.AccountKey, &s.SASToken)
	if strings.ContainsAny(s.Endpoint, "@?") {
		hide(&s.Endpoint)
	}
	return printedStore(s)
}

func redactPaths(paths []string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		paths[i] = bucket.Redact(path)
	}
	return paths
}

func redactNamedPaths(paths map[string]string) map[string]string {
	paths = maps.Clone(paths)
	for name, path := range paths {
		paths[name] = bucket.Redact(path)
	}
	return paths
}

func hide(secrets ...*string) {
	for _, secret := range secrets {
		if *secret != "" {
			*secret = bucket.Hidden
		}
	}
}
