package differential

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first round")
	rounds    = flag.Uint64("rounds", 8, "how many rounds to play, each with the next seed")
	duration  = flag.Duration("duration", 0, "play rounds for this long instead")
	queries   = flag.Int("queries", 100, "how many queries a round has")
	keep      = flag.String("keep", "", "an empty directory in which to leave the databases of failed rounds")
	survey    = flag.Bool("survey", false, "call every function with arguments of any type instead")
	trace     = flag.Bool("trace", false, "print each statement before ClickHouse runs it")
	refusals  = flag.Bool("refusals", false, "log why ClickHouse refuses queries")
)

// mostFaultsShown is for each round. A table that is read wrongly fails every query.
const mostFaultsShown = 3

func TestAgainstClickHouse(t *testing.T) {
	scratch := *keep
	if scratch == "" {
		scratch = t.TempDir()
	}
	r, err := startReference(scratch)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if *trace {
		r.trace = os.Stderr
	}

	verdicts := map[verdict]int{}
	played := uint64(0)
	for end := time.Now().Add(*duration); time.Now().Before(end) || *duration == 0 && played < *rounds; played++ {
		play(t, r, *firstSeed+played, verdicts)
	}
	asked := int(played) * *queries
	t.Logf("%d tables, %d queries: %v", 2*played, asked, verdicts)
	if verdicts[unanswered] > asked/4 {
		t.Errorf("ClickHouse refused %d of %d queries", verdicts[unanswered], asked)
	}
	if verdicts[needsCast] > asked/50 {
		t.Errorf("%d of %d queries were refused for the types of a set", verdicts[needsCast], asked)
	}
}

func play(t *testing.T, r *reference, seed uint64, verdicts map[verdict]int) {
	round, err := startRound(r, seed)
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	defer round.source.Close()
	faults, functions := 0, surveyedFunctions()
	for range *queries {
		q := round.query()
		if *survey {
			q = round.wellTypedCall(t.Context(), functions)
		}
		v, fault := round.judge(t.Context(), q)
		verdicts[v]++
		switch {
		case fault == nil:
		case v == unanswered:
			if *refusals {
				t.Logf("seed %d: %s: %.300v", seed, v, fault)
			}
		default:
			if faults++; faults <= mostFaultsShown || *survey {
				t.Errorf("seed %d: %s\n%.3000v", seed, v, round.shrink(t.Context(), q, v, fault))
			}
		}
	}
	if faults > 0 {
		t.Logf("the script of seed %d:\n%s", seed, strings.Join(round.script, "\n"))
	}
	if faults == 0 || *keep == "" {
		if err := round.drop(); err != nil {
			t.Fatal(err)
		}
	}
}
