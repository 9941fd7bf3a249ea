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
		{"session_timezone", "Asia/Tokyo", "Asia/Tokyo"},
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
	for name, value := range map[string]string{"extremes": "1", "apply_deleted_mask": "0", "limit": "5", "max_thread": "1", "optimize_move_to_prewere": "0"} {
		if err := s.Set(name, value); !errors.Is(err, errs.ErrUnsupported) {
			t.Errorf("%s = %s: got %v, want ErrUnsupported", name, value, err)
		}
	}
	for name, value := range map[string]string{"extremes": "0", "max_block_size": "10", "log_queries": "0"} {
		if err := s.Set(name, value); err != nil || s != Defaults() {
			t.Errorf("%s = %s: got %v, want no change", name, value, err)
		}
	}
}
