package schema

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

const (
	// DeduplicationWindow is the setting by which a table remembers its last inserts, to drop repeated ones.
	// It is what makes the plain twin of a Replicated table do so.
	DeduplicationWindow = "non_replicated_deduplication_window"

	replicatedWindow = "replicated_deduplication_window"
	usualWindow      = "10000"
)

// tableSettingList is the name, type and readonly of ClickHouse 26.7's system.merge_tree_settings.
//
//go:embed table_settings.tsv
var tableSettingList string

type tableSetting struct {
	typ      string
	readOnly bool
}

var tableSettings = sync.OnceValue(func() map[string]tableSetting {
	byName := map[string]tableSetting{}
	for line := range strings.Lines(tableSettingList) {
		fields := strings.Fields(line)
		byName[fields[0]] = tableSetting{fields[1], fields[2] == "1"}
	}
	return byName
})

// SplitSettings tells a table's own settings from those that are meant for the statement which makes it.
func SplitSettings(storage parse.Storage) (own, statement []parse.Setting) {
	for _, setting := range storage.Settings {
		_, ofMergeTree := tableSettings()[setting.Name]
		isForeign := storage.Engine != nil && slices.Contains(foreignEngines, storage.Engine.Name)
		if !settings.Known(setting.Name) || isForeign || ofMergeTree && IsMergeTree(storage.Engine) ||
			storage.Engine != nil && slices.Contains(otherSettings[storage.Engine.Name], setting.Name) {
			own = append(own, setting)
		} else {
			statement = append(statement, setting)
		}
	}
	return own, statement
}

func findTableSetting(name string) (tableSetting, error) {
	setting, known := tableSettings()[name]
	if !known {
		return setting, errs.Unknown("setting", name, slices.Sorted(maps.Keys(tableSettings())))
	}
	return setting, nil
}

func checkTableSettings(list []parse.Setting) error {
	for _, setting := range list {
		known, err := findTableSetting(setting.Name)
		if err != nil {
			return err
		}
		literal, ok := setting.Value.(*parse.Literal)
		switch {
		case !ok && setting.Value != nil && setting.Name != "disk":
			err = errors.New("it takes a literal")
		case !ok || literal.Kind == parse.Bool:
		case known.typ == "Bool" && literal.Kind == parse.String:
			_, err = strconv.ParseBool(literal.Text)
		case known.typ == "Int64" && literal.Kind == parse.String:
			_, err = strconv.ParseInt(literal.Text, 10, 64)
		case slices.Contains([]string{"UInt64", "NonZeroUInt64", "UInt32", "Seconds", "Milliseconds"}, known.typ) && literal.Kind == parse.String:
			_, err = settings.ParseSize(literal.Text)
		}
		if err != nil {
			return fmt.Errorf("setting %s: %w", setting.Name, err)
		}
	}
	return nil
}

// otherSettings are those of the engines in engineRules.
var otherSettings = map[string][]string{
	"Memory": strings.Fields("compress min_rows_to_keep max_rows_to_keep min_bytes_to_keep max_bytes_to_keep"),
	"Set":    {"persistent"},
	"Join": strings.Fields(`persistent join_use_nulls join_any_take_last_row max_rows_in_join max_bytes_in_join join_overflow_mode
		any_join_distinct_right_table_keys`),
	"Distributed": strings.Fields(`fsync_after_insert fsync_directories skip_unavailable_shards skip_unavailable_shards_mode bytes_to_throw_insert
		bytes_to_delay_insert max_delay_to_insert background_insert_batch background_insert_split_batch_on_failure background_insert_sleep_time_ms
		background_insert_max_sleep_time_ms monitor_batch_inserts monitor_split_batch_on_failure monitor_sleep_time_ms monitor_max_sleep_time_ms
		flush_on_detach`),
}

func checkOtherSettings(engine string, list []parse.Setting) error {
	for _, setting := range list {
		if !slices.Contains(otherSettings[engine], setting.Name) {
			return fmt.Errorf("the engine %s has an %w", engine, errs.Unknown("setting", setting.Name, otherSettings[engine]))
		}
		if strings.HasSuffix(setting.Name, "_to_keep") && parse.Format(setting.Value) != "0" {
			return errs.Unsupported("the setting %s", setting.Name)
		}
	}
	return nil
}

func withoutDiskSettings(list []parse.Setting) []parse.Setting {
	return withoutSettings(list, "storage_policy", "disk")
}

func withoutSettings(list []parse.Setting, names ...string) []parse.Setting {
	kept := slices.DeleteFunc(slices.Clone(list), func(setting parse.Setting) bool { return slices.Contains(names, setting.Name) })
	if len(kept) == 0 {
		return nil
	}
	return kept
}

// withSettings returns a list in which settings have new values. A nil value removes one.
func withSettings(list, changes []parse.Setting) []parse.Setting {
	list = slices.Clone(list)
	for _, change := range changes {
		switch at := slices.IndexFunc(list, func(setting parse.Setting) bool { return setting.Name == change.Name }); {
		case change.Value == nil:
			list = withoutSettings(list, change.Name)
		case at >= 0:
			list[at] = change
		default:
			list = append(list, change)
		}
	}
	return list
}

// findSetting returns the value of a setting, or nil.
func findSetting(list []parse.Setting, name string) (value parse.Expr) {
	for _, setting := range list {
		if setting.Name == name {
			value = setting.Value
		}
	}
	return value
}

// alterSettings carries out MODIFY SETTING or RESET SETTING.
func (a *alteration) alterSettings(command *parse.Command) error {
	changes := slices.Clone(command.Storage.Settings)
	for _, name := range command.Names {
		changes = append(changes, parse.Setting{Name: name})
	}
	var err error
	switch {
	case a.old.Kind == catalog.MergeTree:
		err = checkTableSettings(changes)
	case a.old.EngineName == "Memory":
		err = checkOtherSettings(a.old.EngineName, changes)
	}
	for _, change := range changes {
		if tableSettings()[change.Name].readOnly && (change.Value != nil || findSetting(a.Settings, change.Name) != nil) {
			return fmt.Errorf("the setting %s cannot be changed", change.Name)
		}
	}
	if window := findSetting(changes, replicatedWindow); window != nil && findSetting(a.Settings, DeduplicationWindow) != nil {
		changes = append(changes, parse.Setting{Name: DeduplicationWindow, Value: window})
	}
	a.Settings = withSettings(a.Settings, withoutDiskSettings(changes))
	return err
}
