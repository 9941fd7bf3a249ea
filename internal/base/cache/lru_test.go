package cache

import (
	"slices"
	"testing"
)

func TestLRU(t *testing.T) {
	var dropped []string
	c := New[int](10, func(value string) { dropped = append(dropped, value) })
	expect := func(step string, weight int64, want ...string) {
		t.Helper()
		if !slices.Equal(dropped, want) || c.Weight() != weight {
			t.Errorf("%s: dropped %q and weighs %d, want %q and %d", step, dropped, c.Weight(), want, weight)
		}
		dropped = nil
	}
	c.Put(1, "one", 4)
	c.Put(2, "two", 4)
	if value, ok := c.Get(1); !ok || value != "one" {
		t.Errorf("Get(1) = %q, %v", value, ok)
	}
	c.Put(3, "three", 4)
	expect("overflow", 8, "two")
	c.Put(4, "huge", 11)
	expect("too heavy", 8, "huge")
	c.Put(3, "drei", 1)
	expect("replace", 5, "three")
	c.DeleteFunc(func(key int, _ string) bool { return key == 1 })
	expect("delete", 1, "one")
	c.Clear()
	expect("clear", 0, "drei")
	if _, ok := c.Get(3); ok {
		t.Error("a cleared entry is still there")
	}
}
