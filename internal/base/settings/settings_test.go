package settings

import (
	"errors"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
)

func TestSetAndGet(t *testing.T) {
	for _, c := range [][3]string{
		{"max_threads", "3", "3"}, {"max_memory_usage", "2Gi", "2147483648"}, {"max_memory_usage", "256MB", "256000000"},
		{"join_use_nulls", "TRUE", "1"}, {"max_execution_time", "0.5", "0.5"}, {"union_default_mode", "distinct", "DISTINCT"},
		{"session_timezone", "Asia/Tokyo", "Asia/Tokyo"}, {"max_rows_to_read", "1e9", "1000000000"}, {"use_partition_key", "0", "0"},
	} {
		s := Defaults()
		err := s.Set(c[0], c[1])
		if got, _ := s.Get(c[0]); err != nil || got != c[2] {
			t.Errorf("%s = %s: got %q, %v, want %q", c[0], c[1], got, err, c[2])
		}
	}
}

func TestSetRefusesBadValues(t *testing.T) {
	for name, value := range map[string]string{
		"max_threads": "-1", "max_memory_usage": "99999999999T", "final": "2", "union_default_mode": "SOME", "session_timezone": "Local",
	} {
		s := Defaults()
		if err := s.Set(name, value); err == nil || !strings.HasPrefix(err.Error(), "setting "+name+": ") || !strings.Contains(err.Error(), value) {
			t.Errorf("%s = %s gave %v", name, value, err)
		}
	}
}

func TestSettingsThatChangeAnswersAreNeverIgnored(t *testing.T) {
	s := Defaults()
	for name, value := range map[string]string{"offset": "1", "apply_deleted_mask": "0", "limit": "5", "max_thread": "1", "optimize_move_to_prewere": "0"} {
		if err := s.Set(name, value); !errors.Is(err, errs.ErrUnsupported) {
			t.Errorf("%s = %s: got %v, want ErrUnsupported", name, value, err)
		}
	}
	for name, value := range map[string]string{"offset": "0", "max_ast_elements": "10", "load_balancing": "in_order", "enable_analyzer": "1"} {
		err := s.Set(name, value)
		if got, _ := s.Get(name); err != nil || got != value {
			t.Errorf("%s = %s: got %q, %v", name, value, got, err)
		}
	}
	if s.accepted = nil; s != Defaults() {
		t.Error("a setting without effect has changed another")
	}
}

func TestEveryDefaultOfClickHouseIsAccepted(t *testing.T) {
	for name, definition := range definitions() {
		s := Defaults()
		if err := s.Set(name, definition.Default); err != nil && definition.Default != "auto" && name != "session_timezone" {
			t.Error(err)
		}
		if definition.Fixed && (definition.Type == "" || IsHonoured(name)) {
			t.Errorf("%s cannot be fixed", name)
		}
	}
}

func TestCopiesKeepTheirOwnAcceptedValues(t *testing.T) {
	first := Defaults()
	_ = first.Set("log_comment", "first")
	second := first
	_ = second.Set("log_comment", "second")
	if got, _ := first.Get("log_comment"); got != "first" {
		t.Errorf("got %q", got)
	}
}
