package datetime

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

func newEnv() *function.Env {
	defaults := settings.Defaults()
	return &function.Env{Settings: &defaults, Functions: function.NewRegistry(Family())}
}

// eachCall binds every function that takes a value of type t, alone or before a constant.
func eachCall(env *function.Env, t *types.Type, visit func(f *function.Func, rest []vector.Vector)) {
	lists := [][]function.Arg{nil, {{Type: types.Int64, Const: vector.Of[int64](1)}}, {{Type: types.Int64, Const: vector.Of[int64](-9000)}}}
	for unit := types.Millisecond; unit <= types.Year; unit++ {
		lists = append(lists, []function.Arg{{Type: types.Interval(unit), Const: vector.Of[int64](2)}})
	}
	for _, def := range env.Functions.Families[0].Defs {
		for _, rest := range lists {
			if f, err := def.Resolve(env, append([]function.Arg{{Type: t}}, rest...)); err == nil {
				var constants []vector.Vector
				for _, arg := range rest {
					constants = append(constants, arg.Const)
				}
				visit(f, constants)
			}
		}
	}
}

func evaluate(f *function.Func, values vector.Vector, rest []vector.Vector) (vector.Vector, error) {
	args := []vector.Vector{values}
	for _, constant := range rest {
		args = append(args, vector.Repeat(constant, values.Len()))
	}
	return f.Eval(nil, values.Len(), args...)
}

// awkwardValues cluster around the ends of the types and around changes of clocks, one of them just after midnight.
func awkwardValues(random *rand.Rand, t *types.Type) vector.Vector {
	var numbers []int64
	least, most := cast.Bounds(t, nil, nil)
	for _, centre := range []int64{-2208988800, 0, 1162089060, 1143948660, 1541300400, 1709251200, calendar.MaxDateTime, calendar.MaxDate * day} {
		for range 30 {
			x := (centre + (random.Int64N(1<<24)-1<<23)>>random.IntN(20)) * calendar.TicksPerSecond(t.Scale)
			if t.IsDate() {
				x /= day
			}
			numbers = append(numbers, min(max(x, least), most))
		}
	}
	slices.Sort(numbers)
	return cast.FromInt64s(nil, numbers, t)
}

func TestMonotonicClaimsHold(t *testing.T) {
	random, env, claims := rand.New(rand.NewPCG(1, 2)), newEnv(), 0
	for _, typ := range vectortest.Types(t, "Date", "Date32", "DateTime", "DateTime('America/St_Johns')", "DateTime('America/Sao_Paulo')",
		"DateTime('Asia/Kolkata')", "DateTime64(3)", "DateTime64(1, 'America/St_Johns')") {
		values := awkwardValues(random, typ)
		eachCall(env, typ, func(f *function.Func, rest []vector.Vector) {
			results, err := evaluate(f, values, rest)
			for i := 0; err == nil && i+1 < values.Len(); i++ {
				if vector.Compare(results, i, results, i+1, vector.NullsHigh) <= 0 {
					claims += int(f.Monotonic(values.Slice(nil, i, i+1), values.Slice(nil, i+1, i+2)))
					continue
				}
				first, last := max(i-random.IntN(4), 0), min(i+1+random.IntN(4), values.Len()-1)
				low, high := values.Slice(nil, first, first+1), values.Slice(nil, last, last+1)
				if f.Monotonic(low, high)|f.Monotonic(nil, high)|f.Monotonic(low, nil) != function.NotMonotonic {
					t.Errorf("%s(%s) falls after %d", f.Name, typ, cast.Int64s(nil, values)[i])
					return
				}
			}
		})
	}
	if claims < 100_000 {
		t.Errorf("only %d ranges were called monotonic", claims)
	}
}

// A batch with a time before 1970 takes the general kernel, so it is the reference.
func TestFastKernelsAgree(t *testing.T) {
	random, env := rand.New(rand.NewPCG(3, 4)), newEnv()
	instants := []int64{calendar.MaxDateTime}
	for range 200 {
		const berlinFallsBack = 1635642000
		instants = append(instants, 3*day+random.Int64N(4e9)/60*60-random.Int64N(2), berlinFallsBack+random.Int64N(4*day)-day)
	}
	for _, zone := range []string{"UTC", "Etc/GMT+11", "Etc/GMT-14", "Europe/Berlin", "Asia/Kathmandu"} {
		for _, name := range []string{"toHour", "toMinute", "toSecond", "toStartOfDay", "toStartOfHour", "toStartOfMinute", "timeSlot"} {
			call := func(typ *types.Type, values ...int64) []int64 {
				f, err := env.Call(name, function.Arg{Type: typ})
				if err != nil {
					t.Fatal(err)
				}
				results, err := evaluate(f, cast.FromInt64s(nil, values, typ), nil)
				if err != nil {
					t.Fatal(err)
				}
				return cast.Int64s(nil, results)
			}
			want := call(types.DateTime64(0, zone), append(instants, -1)...)
			for i, at := range instants {
				if call(types.DateTimeIn(zone), at)[0] != want[i] {
					t.Fatalf("%s in %s differs at %d", name, zone, at)
				}
				for _, scale := range []int{0, 2, 3, 6, 9} {
					if call(types.DateTime64(scale, zone), (at+1)*calendar.TicksPerSecond(scale)-1)[0] != want[i] {
						t.Fatalf("%s in %s differs at %d with scale %d", name, zone, at, scale)
					}
				}
			}
		}
	}
}

func FuzzPatterns(f *testing.F) {
	f.Add("%F %T.%f %z %M %a", []byte("2020-01-02 03:04:05.6 +0100 January Thu"))
	f.Add("yyyy-MM-dd'T'h a SSS zzz", []byte("2020-01-02T3 PM 123 UTC"))
	f.Fuzz(func(t *testing.T, pattern string, s []byte) {
		for _, read := range []syntax{percentSyntax, jodaSyntax} {
			pieces, err := read(pattern)
			if err != nil {
				continue
			}
			seconds, ok := scan(s, pieces, types.DateTime, calendar.UTC)
			if ok && (seconds < 0 || seconds > calendar.MaxDateTime) {
				t.Fatalf("%d is no DateTime", seconds)
			}
			m := momentOf(timeArg{Type: types.DateTime, zone: calendar.UTC, perSecond: 1}, seconds)
			for _, p := range pieces {
				if len(m.appendPiece(nil, &p)) == 0 {
					t.Fatalf("%+v shows nothing", p)
				}
			}
		}
	})
}

func BenchmarkRules(b *testing.B) {
	env, instants := newEnv(), make([]int64, 8192)
	for i := range instants {
		instants[i] = 1.7e9 + 3*int64(i)
	}
	for _, typ := range vectortest.Types(b, "DateTime", "DateTime('Europe/Berlin')", "DateTime64(0)") {
		values := cast.FromInt64s(nil, instants, typ)
		for _, name := range []string{"toHour", "toStartOfMinute", "toStartOfHour", "toStartOfDay", "toYYYYMM"} {
			b.Run(name+"/"+typ.String(), func(b *testing.B) {
				f, err := env.Call(name, function.Arg{Type: typ})
				arena := vector.NewArena(nil)
				defer arena.Close()
				for b.Loop() && err == nil {
					_, err = f.Eval(arena, len(instants), values)
					arena.Rewind(vector.Mark{})
				}
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(instants)), "ns/row")
			})
		}
	}
}
