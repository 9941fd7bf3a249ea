package readpool

import (
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mergetree/mergetree/internal/storage/part"
)

// whole is a part of which a task takes 20 granules under the default settings.
func whole(index int, disk string, granules int) PartRanges {
	return PartRanges{Index: index, Disk: disk, Ranges: []part.MarkRange{{Begin: 0, End: granules}}, GranuleRows: 8192}
}

func drain(p *Pool, worker int) (tasks []Task) {
	for task, ok := p.Next(worker); ok; task, ok = p.Next(worker) {
		tasks = append(tasks, task)
	}
	return tasks
}

func granules(tasks ...Task) (n int) {
	for _, task := range tasks {
		for _, r := range task.Ranges {
			n += r.End - r.Begin
		}
	}
	return n
}

func TestWorkers(t *testing.T) {
	for name, test := range map[string]struct {
		parts []PartRanges
		want  int
	}{
		"nothing":         {nil, 1},
		"task with tail":  {[]PartRanges{whole(0, "", 29)}, 1},
		"three tasks":     {[]PartRanges{whole(0, "", 60)}, 3},
		"plenty":          {[]PartRanges{whole(0, "", 6000)}, 8},
		"few tiny parts":  {slices.Repeat([]PartRanges{whole(0, "", 1)}, 5), 1},
		"many tiny parts": {slices.Repeat([]PartRanges{whole(0, "", 1)}, 100), 8},
		"few wide parts":  {slices.Repeat([]PartRanges{{Ranges: []part.MarkRange{{Begin: 0, End: 1}}, GranuleRows: 8192, GranuleBytes: 1 << 20}}, 5), 5},
		"one wide part":   {[]PartRanges{{Ranges: []part.MarkRange{{Begin: 0, End: 20}}, GranuleRows: 8192, GranuleBytes: 1 << 20}}, 1},
		"huge rows":       {[]PartRanges{{Ranges: []part.MarkRange{{Begin: 0, End: 8}}, GranuleRows: 10, GranuleBytes: 120 << 20}}, 4},
	} {
		if got := New(test.parts, DefaultSettings(8)).Workers(); got != test.want {
			t.Errorf("%s: got %d workers, want %d", name, got, test.want)
		}
	}
}

func TestOneWorkerKeepsOrderAndTakesTailsAlong(t *testing.T) {
	parts := []PartRanges{whole(4, "a", 49), {Index: 5, Disk: "b", Ranges: []part.MarkRange{{Begin: 2, End: 12}, {Begin: 15, End: 15}, {Begin: 20, End: 40}}}, whole(6, "a", 3)}
	want := []Task{
		{4, []part.MarkRange{{Begin: 0, End: 20}}}, {4, []part.MarkRange{{Begin: 20, End: 49}}},
		{5, []part.MarkRange{{Begin: 2, End: 12}, {Begin: 20, End: 30}}}, {5, []part.MarkRange{{Begin: 30, End: 40}}},
		{6, []part.MarkRange{{Begin: 0, End: 3}}},
	}
	if got := drain(New(parts, DefaultSettings(1)), 0); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWorkersStartOnDifferentDisks(t *testing.T) {
	parts := []PartRanges{whole(0, "a", 900), whole(1, "a", 900), whole(2, "b", 100), whole(3, "c", 200)}
	p := New(parts, DefaultSettings(3))
	for worker, disk := range []string{"a", "b", "c"} {
		if got := p.queues[worker].backlog.granules; got != 700 {
			t.Errorf("worker %d was dealt %d granules, want 700", worker, got)
		}
		if task, _ := p.Next(worker); parts[task.Part].Disk != disk {
			t.Errorf("worker %d starts with %v, want disk %s", worker, task, disk)
		}
	}
}

func TestStealingTakesTheFarHalf(t *testing.T) {
	p := New([]PartRanges{whole(0, "", 800)}, DefaultSettings(2))
	tasks := drain(p, 0) // worker 1 never starts
	if got, want := tasks[400/20].Ranges, []part.MarkRange{{Begin: 600, End: 620}}; !slices.Equal(got, want) {
		t.Errorf("the first stolen task is %v, want %v", got, want)
	}
	if got := granules(tasks...); got != 800 {
		t.Errorf("got %d granules, want 800", got)
	}
	if task, ok := p.Next(1); ok {
		t.Errorf("a late worker got %v", task)
	}
}

func TestWorkersFinishTogether(t *testing.T) {
	p := New([]PartRanges{whole(0, "", 1220)}, DefaultSettings(16))
	busyUntil := make([]int, p.Workers())
	for {
		idle := slices.Index(busyUntil, slices.Min(busyUntil))
		task, ok := p.Next(idle)
		if !ok {
			break
		}
		busyUntil[idle] += granules(task)
	}
	if gap := slices.Max(busyUntil) - slices.Min(busyUntil); gap > 3 {
		t.Errorf("workers finish %d granules apart: %v", gap, busyUntil)
	}
}

func TestBackoffRetiresWorkersWhoseQueuesAreAdopted(t *testing.T) {
	now := time.Unix(1, 0)
	settings := DefaultSettings(3)
	settings.Now = func() time.Time { return now }
	p := New([]PartRanges{whole(0, "", 3000)}, settings)
	report := func(after time.Duration, bytes int64, elapsed time.Duration) {
		now = now.Add(after)
		p.Report(0, bytes, elapsed)
	}
	for worker := range 3 {
		p.Next(worker)
	}

	report(time.Minute, 1, 2*time.Second)
	report(time.Millisecond, 1, 2*time.Second) // the same stall
	report(time.Minute, 1, time.Millisecond)   // little, but quick
	report(time.Minute, 1<<30, 2*time.Second)  // long, but much
	if _, ok := p.Next(2); !ok {
		t.Fatal("one slow read retired a worker")
	}
	report(time.Minute, 1, 2*time.Second)
	if _, ok := p.Next(2); ok {
		t.Fatal("two slow reads retired no worker")
	}
	for range 980 / 20 {
		p.Next(0)
	}
	if task, _ := p.Next(0); !slices.Equal(task.Ranges, []part.MarkRange{{Begin: 2040, End: 2060}}) {
		t.Errorf("got %v, want the front of the retired worker's queue", task)
	}

	for range 10 {
		report(time.Minute, 1, 2*time.Second)
	}
	if _, ok := p.Next(1); ok {
		t.Error("more slow reads retired no second worker")
	}
	if got, want := granules(drain(p, 0)...), 980+940; got != want {
		t.Errorf("the last worker read %d granules, want %d", got, want)
	}
}

func TestEveryGranuleIsHandedOutOnce(t *testing.T) {
	const maxGranules = 400
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		parts := make([]PartRanges, random.IntN(10))
		unread := make([][maxGranules]atomic.Int32, len(parts))
		for i := range parts {
			parts[i] = PartRanges{Index: i, Disk: string(rune('a' + random.IntN(3))), GranuleRows: random.Int64N(1 << 17)}
			for at := random.IntN(maxGranules); at < maxGranules; at += random.IntN(20) {
				r := part.MarkRange{Begin: at, End: min(at+random.IntN(50), maxGranules)}
				parts[i].Ranges = append(parts[i].Ranges, r)
				for ; at < r.End; at++ {
					unread[i][at].Add(1)
				}
			}
		}
		settings := DefaultSettings(1 + random.IntN(64))
		settings.Backoff.MinInterval = 0
		p := New(parts, settings)

		var workers sync.WaitGroup
		for _, worker := range random.Perm(p.Workers())[random.IntN(p.Workers()):] {
			elapsed := time.Duration(random.IntN(1300)) * time.Millisecond
			workers.Go(func() {
				for task, ok := p.Next(worker); ok; task, ok = p.Next(worker) {
					for _, r := range task.Ranges {
						for g := r.Begin; g < r.End; g++ {
							unread[task.Part][g].Add(-1)
						}
					}
					p.Report(worker, 1, elapsed)
					runtime.Gosched()
				}
			})
		}
		workers.Wait()
		for i := range unread {
			for g := range maxGranules {
				if n := unread[i][g].Load(); n != 0 {
					t.Fatalf("seed %d: granule %d of part %d was handed out %+d times too often", seed, g, i, -n)
				}
			}
		}
	}
}
