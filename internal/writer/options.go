package writer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/parse"
)

// options are the settings of a script: those of queries, and those that only writing has.
type options struct {
	query                        settings.Settings
	mergeOnInsert, flattenNested bool
}

func defaultOptions() options {
	query := settings.Defaults()
	query.MaxThreads, query.WriterZone = 1, calendar.UTC // one thread, so that rows come in the same order every time
	return options{query: query, mergeOnInsert: true, flattenNested: true}
}

// serverPrefixes begin the names of settings that unlock a feature, or say how a server takes an INSERT.
var serverPrefixes = []string{
	"allow_", "async_insert", "wait_for_async_insert", "insert_quorum", "insert_deduplicat", "distributed_",
	"max_partitions_per_insert_block", "max_insert_", "min_insert_", "enable_json_type", "enable_variant_type",
	"enable_dynamic_type", "enable_time_time64_type", "enable_full_text_index",
}

func (r *run) set(list []parse.Setting) error {
	switches := map[string]*bool{"optimize_on_insert": &r.options.mergeOnInsert, "flatten_nested": &r.options.flattenNested}
	for _, setting := range list {
		var err error
		switch own := switches[setting.Name]; {
		case own != nil && setting.Value == nil:
			*own = true
		case own != nil:
			if *own, err = strconv.ParseBool(strings.Trim(parse.Format(setting.Value), "'")); err != nil {
				err = fmt.Errorf("setting %s is 0 or 1", setting.Name)
			}
		case !slices.ContainsFunc(serverPrefixes, func(prefix string) bool { return strings.HasPrefix(setting.Name, prefix) }):
			err = r.binder().Set(&r.options.query, []parse.Setting{setting})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
