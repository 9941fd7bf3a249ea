package differential

import (
	"math/rand/v2"
	"strings"
)

// dice make every choice of a round.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// between includes both ends.
func (d dice) between(least, most int) int { return least + d.IntN(most-least+1) }

// choose returns one of the choices that "|" separates.
func (d dice) choose(choices string) string { return pick(d, strings.Split(choices, "|")) }

func pick[T any](d dice, choices []T) T { return choices[d.IntN(len(choices))] }
